"""OpenFaceFX Tracks: a Blender extension, and through `core` a library that needs no Blender."""


def register() -> None:
    # Imported here so that the package loads where there is no bpy.
    from . import openfacefx_addon

    openfacefx_addon.register()


def unregister() -> None:
    from . import openfacefx_addon

    openfacefx_addon.unregister()


def main() -> int:
    """The `openfacefx-tracks` command."""
    import gc

    # Modules live until the end, and scanning them for garbage would be a tenth of a short run.
    gc.disable()
    from .core import cli

    gc.freeze()
    gc.enable()
    return cli.main()
