-- Plays the archive $GAME with the keys in $KEYS, and prints the text that it draws after each.
local function ignore() end
love.graphics = { setColor = ignore, rectangle = ignore, print = function(text) print(text) end }

local archive = love.filesystem.newFileData(assert(io.open(os.getenv("GAME"), "rb")):read("*a"), "game.love")
assert(love.filesystem.mount(archive, "", false))
love.filesystem.load("main.lua")()
love.load()
for key in os.getenv("KEYS"):gmatch("%S+") do
  love.keypressed(key)
  love.draw()
end
os.exit(0)
