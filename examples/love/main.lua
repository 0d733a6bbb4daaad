-- Walk a streamed Tiled map, pick up gems and chop bushes. game.lua is the integration with owstream.
--
--     love examples/love WORLD [SAVE [SCRIPT]]

-- Your own game would have a copy of owstream.lua and its folder.
package.path = love.filesystem.getSource() .. "/../../bindings/lua/?.lua;" .. package.path

-- In place of LÖVE's error screen, which would wait for ever in a scripted run.
function love.errorhandler(problem)
    io.stderr:write(tostring(problem), "\n")
    return function() return 1 end
end

local Game, View = require("game"), require("view")
local game, script
local due_s = 0
local keyboard = setmetatable({}, { __index = function(_, key) return love.keyboard.isDown(key) end })

function love.load(arguments)
    if not arguments[1] then error("usage: love examples/love WORLD [SAVE [SCRIPT]]", 0) end
    love.filesystem.createDirectory("saves") -- LÖVE makes its save directory only when something is put there.
    local save = arguments[2] or love.filesystem.getSaveDirectory() .. "/saves/valley.save"
    game = Game.open(arguments[1], save, View.new())
    script = arguments[3] and require("script")(arguments[3], game)
end

function love.update(step_s)
    local keys = keyboard
    if script then
        due_s = math.max(due_s + 1 / 60, love.timer.getTime())
        love.timer.sleep(math.max(due_s - love.timer.getTime(), 0))
        keys, step_s = script(), 1 / 60
    end
    if not keys or keys.escape then return love.event.quit() end

    local function axis(less, more) return (keys[more] and 1 or 0) - (keys[less] and 1 or 0) end
    local stride = (keys.lshift and 480 or 120) * math.min(step_s, 1 / 40)
    game:walk(stride * axis("left", "right"), stride * axis("up", "down"))
    if keys.space then game:chop() end
    game:update(step_s)
end

function love.draw() game.view:draw(game) end

function love.quit() game:close() end
