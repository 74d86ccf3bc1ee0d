local Level = require("level")

local size = 56
local steps = { left = { -1, 0 }, right = { 1, 0 }, up = { 0, -1 }, down = { 0, 1 } }
local number, level

local function start(n) number, level = n, Level.load(n) end

function love.load() start(1) end

function love.keypressed(key)
  if key == "r" then
    start(level and number or 1)
  elseif level and steps[key] then
    level:move(unpack(steps[key]))
    if level:isSolved() then start(number + 1) end
  end
end

local function square(x, y, margin, ...)
  love.graphics.setColor(...)
  love.graphics.rectangle("fill", (x - 1) * size + margin, y * size + margin, size - 2 * margin, size - 2 * margin)
end

function love.draw()
  love.graphics.setColor(1, 1, 1)
  love.graphics.print(level and "Level " .. number or "All solved!", 16, 16)
  if not level then return end
  for y, row in ipairs(level.rows) do
    for x = 1, #row do
      if level:ground(x, y) == "#" then square(x, y, 1, 0.35, 0.35, 0.4) end
      if level:ground(x, y) == "." then square(x, y, 4, 0.2, 0.5, 0.3) end
      if level:hasCrate(x, y) then square(x, y, 10, 0.8, 0.55, 0.25) end
    end
  end
  square(level.x, level.y, 16, 0.4, 0.7, 1)
end
