# Plays a resource and writes what the nodes show as JSON. tests/godot_player.py writes the job file.
extends SceneTree

const RECEIVER := "extends Node3D\nsignal fired(event_name, payload)\nfunc on_face_event(event_name, payload):\n\tfired.emit(event_name, payload)\n"

var job: Dictionary
var now := 0.0
var out := {"length": 0.0, "times": [], "tracks": {}, "events": [], "shapes": {}, "bones": {}, "objects": {}}
var probes := []  # pairs of a list and what gives its next value


func _initialize() -> void:
	job = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	await process_frame
	run()
	quit()


func run() -> void:
	var character: Node3D = load("res://model.glb").instantiate() if job.model else Node3D.new()
	if job.listen:
		var script := GDScript.new()
		script.source_code = RECEIVER
		script.reload()
		character.set_script(script)
		character.fired.connect(func(event_name, payload): out.events.append([now, event_name, payload]))
	var face := face_for(load(job.resource))
	var mixer: AnimationMixer = face if face is AnimationMixer else face.get_node("AnimationTree")
	mixer.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	mixer.callback_mode_method = AnimationMixer.ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	var line: String = job.clip if job.clip else ""
	if mixer is AnimationPlayer and not line:
		line = mixer.get_animation_list()[0]
	var tracks := tracks_of(mixer, line)
	if not job.model:
		add_stand_ins(character, tracks)
		copy_rest_pose(character, mixer)
	character.add_child(face)
	root.add_child(character)
	for path in tracks:
		watch(character, NodePath(path), tracks[path])
	if job.model:
		watch_all_shapes(character)
	for key: String in job.parameters:
		if key.begins_with("parameters/"):
			assert(mixer.get(key) != null, "no parameter " + key)
			mixer.set(key, job.parameters[key])
		else:
			face.set_weight(key, job.parameters[key])
	if line:
		face.play(line)
	var times: Array = job.times if job.times else range(ceili(out.length * job.fps - 1e-4) + 1).map(
		func(frame): return frame / job.fps)
	mixer.advance(0.0)
	for time: float in times:
		var delta := time - now
		now = time
		if delta:
			mixer.advance(delta)
		out.times.append(now)
		for probe in probes:
			probe[0].append(probe[1].call())
	FileAccess.open("res://out.json", FileAccess.WRITE).store_string(JSON.stringify(out, "", false, true))


func face_for(resource: Resource) -> Node:
	if resource is PackedScene:
		return resource.instantiate()
	var library := resource as AnimationLibrary
	if resource is Animation:
		library = AnimationLibrary.new()
		library.add_animation("clip", resource)
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)
	return player


# Each enabled track's path and type. The line gives the length.
func tracks_of(mixer: AnimationMixer, line: String) -> Dictionary:
	var tracks := {}
	for clip in mixer.get_animation_list():
		var animation := mixer.get_animation(clip)
		if clip == line or (mixer is AnimationTree and (not line or clip.begins_with(line + "/"))):
			out.length = maxf(out.length, animation.length)
		for index in animation.get_track_count():
			if animation.track_is_enabled(index):
				tracks[str(animation.track_get_path(index))] = animation.track_get_type(index)
	return tracks


func add_stand_ins(character: Node, tracks: Dictionary) -> void:
	var paths := tracks.keys().map(func(path): return NodePath(path))
	paths.sort_custom(func(a, b): return a.get_name_count() < b.get_name_count())
	var shapes := {}
	for path: NodePath in paths:
		var part := String(path.get_concatenated_subnames()) if path.get_subname_count() else ""
		if tracks[str(path)] == Animation.TYPE_BLEND_SHAPE:
			shapes.get_or_add(node_at(character, path, MeshInstance3D.new), []).append(part)
		elif part:
			node_at(character, path, Skeleton3D.new).add_bone(part)
	for path: NodePath in paths:
		node_at(character, path, Node3D.new)
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array([Vector3.ZERO, Vector3.UP, Vector3.RIGHT])
	for face: MeshInstance3D in shapes:
		var mesh := ArrayMesh.new()
		var targets: Array[Array] = []
		for shape in shapes[face]:
			mesh.add_blend_shape(shape)
			targets.append(arrays)
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, targets)
		face.mesh = mesh


# An imported skeleton has a rest pose, from which a tree measures turns.
func copy_rest_pose(character: Node, mixer: AnimationMixer) -> void:
	var reset := mixer.get_animation("RESET") if mixer.has_animation("RESET") else Animation.new()
	for index in reset.get_track_count():
		var path := reset.track_get_path(index)
		var skeleton := character.get_node(NodePath(path.get_concatenated_names())) as Skeleton3D
		if skeleton:
			var rest := Transform3D(Basis(reset.track_get_key_value(index, 0)), Vector3.ZERO)
			skeleton.set_bone_rest(skeleton.find_bone(path.get_concatenated_subnames()), rest)


func node_at(node: Node, path: NodePath, make: Callable) -> Node:
	for index in path.get_name_count():
		var part := String(path.get_name(index))
		if not node.has_node(part):
			var child: Node = make.call() if index == path.get_name_count() - 1 else Node3D.new()
			child.name = part
			node.add_child(child)
		node = node.get_node(part)
	return node


func watch(character: Node, path: NodePath, type: int) -> void:
	var node := character.get_node(NodePath(path.get_concatenated_names()))
	var part := String(path.get_concatenated_subnames()) if path.get_subname_count() else ""
	if type == Animation.TYPE_BLEND_SHAPE:
		var shape: int = node.find_blend_shape_by_name(part)
		assert(shape >= 0, "no shape for " + str(path))
		record(out.tracks, str(path), node.get_blend_shape_value.bind(shape))
	elif type == Animation.TYPE_ROTATION_3D and part:
		var bone: int = node.find_bone(part)
		assert(bone >= 0, "no bone for " + str(path))
		record(out.tracks, str(path), func(): return xyzw(node.get_bone_pose_rotation(bone)))
		record(out.bones, part, func(): return turn(node.global_transform * node.get_bone_global_pose(bone)))
	elif type == Animation.TYPE_ROTATION_3D:
		record(out.tracks, str(path), func(): return xyzw(node.quaternion))
		record(out.objects, node.name, func(): return turn(world(node)))


# A BoneAttachment3D catches up with its bone only at the end of a frame.
func world(node: Node) -> Transform3D:
	if node is BoneAttachment3D:
		return world(node.get_parent()) * node.get_parent().get_bone_global_pose(node.bone_idx)
	return world(node.get_parent()) * node.transform if node is Node3D else Transform3D.IDENTITY


func watch_all_shapes(character: Node) -> void:
	for face: MeshInstance3D in character.find_children("*", "MeshInstance3D", true, false):
		for shape in face.get_blend_shape_count():
			var shapes: Dictionary = out.shapes.get_or_add(face.name, {})
			record(shapes, face.mesh.get_blend_shape_name(shape), face.get_blend_shape_value.bind(shape))


func record(into: Dictionary, key: String, read: Callable) -> void:
	into[key] = []
	probes.append([into[key], read])


func turn(transform: Transform3D) -> Array:
	return xyzw(transform.basis.get_rotation_quaternion())


func xyzw(q: Quaternion) -> Array:
	return [q.x, q.y, q.z, q.w]
