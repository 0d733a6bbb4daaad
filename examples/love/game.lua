-- The integration: everything that the game does with owstream is in this file.
local owstream = require("owstream")

local Game = { TILE = 16, RADIUS = 640, REQUIRED_RADIUS = 280 }
Game.__index = Game

-- These are Tiled's gids, which the importer keeps.
local BUSH, STUMP = 50, 51
local TILE = Game.TILE

-- `view` is told of pictures and chunks as they come and go. Returns when the hero's surroundings have loaded.
function Game.open(path, save, view)
    local world = owstream.open({ path = path, save = save, budget_bytes = 4 * 2 ^ 20 })
    local game = setmetatable({ world = world, view = view, layers = {}, gems = {}, time_s = 0, late_frames = 0 }, Game)
    for _, name in ipairs({ "ground", "plants", "crowns" }) do
        local tiles = world:tiles(name)
        game[name], game.layers[tiles.layer] = tiles, tiles
    end

    local middle = world:space("main").max[1] / 2 + TILE / 2
    local saved = world:read_record("hero")
    game.hero = { x = middle, y = middle, gems = 0, facing = { 1, 0 } }
    if saved then game.hero.x, game.hero.y, game.hero.gems = love.data.unpack("<ddi4", saved) end

    game.observer = world:add_observer({
        x = game.hero.x,
        y = game.hero.y,
        radius = Game.RADIUS,
        required_radius = Game.REQUIRED_RADIUS, -- To the corners of the screen.
    })
    game.observer:wait(function(event) game:handle(event) end)
    return game
end

function Game:handle(event)
    local kind, tiles = event.kind, self.layers[event.key.layer]
    if kind == "asset_load" then -- The tileset's picture, before the first chunk that uses it.
        self.world:set_cost(event.key, self.view:load_picture(event.text, event.data), true)
    elseif kind == "asset_evict" then
        self.view:drop_picture()
    elseif tiles and (kind == "load" or kind == "change") then
        local box = tiles:box_of(event.key)
        self.view:build_chunk(event.key, box, tiles:copy(box, "id"), tiles:copy(box, "flips"))
    elseif tiles and kind == "evict" then
        self.view:drop_chunk(event.key)
    elseif event.entities then
        for _, gem in ipairs(event.entities) do self.gems[gem.id] = kind == "entities_appear" and gem or nil end
    elseif event.status ~= "ok" then
        io.stderr:write(event.text, "\n")
    end
end

-- What is not loaded blocks the way too, so the hero can never walk into the unknown.
function Game:is_blocked(x, y)
    local box = { x = math.floor(x / TILE), y = math.floor(y / TILE) }
    return self.ground:collisions(box)[1] or self.plants:collisions(box)[1]
end

function Game:walk(dx, dy)
    local hero = self.hero
    local function sign(number) return number > 0 and 1 or number < 0 and -1 or 0 end
    hero.is_walking = dx ~= 0 or dy ~= 0
    if not hero.is_walking then return end
    hero.facing = { sign(dx), sign(dy) }
    if not self:is_blocked(hero.x + dx + 5 * sign(dx), hero.y) then hero.x = hero.x + dx end
    if not self:is_blocked(hero.x, hero.y + dy + 5 * sign(dy)) then hero.y = hero.y + dy end

    -- A gem and the count of gems change in one frame, so no crash can double one or lose one.
    for id, gem in pairs(self.gems) do
        -- A tile object's position is its bottom left corner.
        if math.abs(gem.x + TILE / 2 - hero.x) < 10 and math.abs(gem.y - TILE / 2 - hero.y) < 10 then
            self.world:destroy_entities(id)
            self.gems[id], hero.gems = nil, hero.gems + 1
        end
    end
    self.world:write({ record = "hero", data = love.data.pack("string", "<ddi4", hero.x, hero.y, hero.gems) })
    self.observer:move(hero.x, hero.y)
end

-- The chunk comes again as a "change", and is saved.
function Game:chop()
    local hero = self.hero
    local x, y = math.floor(hero.x / TILE) + hero.facing[1], math.floor(hero.y / TILE) + hero.facing[2]
    local plant = (self.plants:get(x, y) or {})[1]
    if plant and plant.id == BUSH then self.plants:set({ x = x, y = y, id = STUMP, flags = owstream.TILE_WALKABLE }) end
end

function Game:update(step_s)
    self.time_s = self.time_s + step_s
    self.world:update(self.time_s)
    local deadline = love.timer.getTime() + 0.004
    for event in self.world:events() do
        self:handle(event)
        if love.timer.getTime() > deadline then break end -- The less urgent ones wait for the next frame.
    end
    if not self.observer:is_ready() then self.late_frames = self.late_frames + 1 end
end

function Game:close()
    self.world:close(function(event) self:handle(event) end)
end

return Game
