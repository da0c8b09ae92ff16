# Runs the scenes that test_godot_layers.py builds from docs/godot.md, and prints the weights as JSON.
extends SceneTree

var out := {}


func _initialize() -> void:
	await process_frame
	await watch({"one": add("one")})
	await watch({"many": add("many")})
	var first := add("layers")
	var second := add("layers")
	second.get_node("FaceLayers").play("bye")
	await watch({"layers": first, "other": second})
	first.get_node("FaceLayers").play("act1_hello")
	await watch({"again": first})
	print(JSON.stringify(out))
	quit()


func add(scene: String) -> Node:
	var character: Node = load("res://%s.tscn" % scene).instantiate()
	root.add_child(character)
	return character


func watch(characters: Dictionary) -> void:
	for frame in 150:
		await process_frame
		for key in characters:
			for shape in ["aa", "smile"]:
				var weight = characters[key].find_child("Tongue").get("blend_shapes/" + shape)
				out.get_or_add(key, {}).get_or_add(shape, []).append(weight)
