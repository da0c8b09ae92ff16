"""Property declarations that both Blender and type checkers accept: `name: Prop[str, StringProperty()]`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Annotated as Prop

    from bpy.stub_internal.rna_enums import OperatorReturnItems

    Status = set[OperatorReturnItems]
else:
    Status = set

    class Prop:
        def __class_getitem__(cls, item):
            return item[1]  # Blender sees only the property


__all__ = ["Prop", "Status"]
