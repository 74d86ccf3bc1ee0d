-- Copies each file of the game's own archive to 1, 2 and so on, and prints its path.
local count = 0

local function dump(folder)
  for _, name in ipairs(love.filesystem.getDirectoryItems(folder)) do
    local path = folder .. name
    if love.filesystem.getInfo(path, "directory") then
      dump(path .. "/")
    else
      count = count + 1
      local out = assert(io.open(tostring(count), "wb"))
      out:write((assert(love.filesystem.read(path))))
      out:close()
      print("file " .. path)
    end
  end
end

-- A layer goes in front of the game's own files.
if os.getenv("LAYER") then
  local layer = assert(io.open(os.getenv("LAYER"), "rb"))
  assert(love.filesystem.mount(love.filesystem.newFileData(layer:read("*a"), "layer.zip"), "/", false))
end

dump("")
love.event.quit()
