# Copies each file of the archive $PACK to 1, 2 and so on, and prints its path.
extends SceneTree

var count = 0

func dump(folder):
	var listing = Directory.new()
	listing.open("res://" + folder)
	listing.list_dir_begin(true)
	var name = listing.get_next()
	while name != "":
		var file = File.new()
		if listing.current_is_dir():
			if name != "foreign":
				dump(folder + name + "/")
		elif file.open("res://" + folder + name, File.READ) == OK:
			count += 1
			var out = File.new()
			out.open(OS.get_environment("PWD").plus_file(str(count)), File.WRITE)
			if file.get_len() > 0:
				out.store_buffer(file.get_buffer(file.get_len()))
			out.close()
			print("file " + folder + name)
		name = listing.get_next()

func _init():
	if ProjectSettings.load_resource_pack(OS.get_environment("PACK")):
		dump("")
	quit()
