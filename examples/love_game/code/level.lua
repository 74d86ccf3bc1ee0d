-- A level is a text file: # is a wall, $ a crate, . a goal and @ the player.
local Level = {}
Level.__index = Level

local function cell(x, y) return x .. "," .. y end

-- Returns nil if there is no level of that number.
function Level.load(number)
  local path = "levels/" .. number .. ".txt"
  if not love.filesystem.getInfo(path) then return nil end
  local level, y = setmetatable({ rows = {}, crates = {} }, Level), 0
  for row in love.filesystem.lines(path) do
    y = y + 1
    level.rows[y] = row
    for x, sign in row:gmatch("()([$@])") do
      if sign == "$" then level.crates[cell(x, y)] = true else level.x, level.y = x, y end
    end
  end
  return level
end

function Level:ground(x, y) return self.rows[y]:sub(x, x) end

function Level:hasCrate(x, y) return self.crates[cell(x, y)] end

function Level:move(dx, dy)
  local x, y = self.x + dx, self.y + dy
  if self:ground(x, y) == "#" then return end
  if self:hasCrate(x, y) then
    if self:ground(x + dx, y + dy) == "#" or self:hasCrate(x + dx, y + dy) then return end
    self.crates[cell(x, y)], self.crates[cell(x + dx, y + dy)] = nil, true
  end
  self.x, self.y = x, y
end

function Level:isSolved()
  for y, row in ipairs(self.rows) do
    for x in row:gmatch("()%.") do
      if not self:hasCrate(x, y) then return false end
    end
  end
  return true
end

return Level
