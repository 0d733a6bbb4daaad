-- Draws the game: one sprite batch for each chunk, and a map of those that are loaded.
local owstream = require("owstream")
local Game = require("game")
local graphics = love.graphics

local View = {}
View.__index = View

local TILE, ZOOM, GEM, HERO = Game.TILE, 2, 56, 57

function View.new() return setmetatable({ chunks = {}, quads = {} }, View) end

-- Returns what the texture costs.
function View:load_picture(name, png)
    self.picture = graphics.newImage(love.filesystem.newFileData(png, name))
    self.picture:setFilter("nearest")
    local width, height = self.picture:getDimensions()
    for y = 0, height - TILE, TILE do
        for x = 0, width - TILE, TILE do table.insert(self.quads, graphics.newQuad(x, y, TILE, TILE, width, height)) end
    end
    return 4 * width * height
end

function View:drop_picture()
    self.picture:release()
    self.picture, self.quads = nil, {}
end

function View:build_chunk(key, box, ids, flips)
    self:drop_chunk(key)
    local batch = graphics.newSpriteBatch(self.picture, #ids, "static")
    for index, id in ipairs(ids) do
        if id ~= owstream.TILE_EMPTY then
            local x, y = (index - 1) % box.size_x + 0.5, math.floor((index - 1) / box.size_x) + 0.5
            local across = bit.band(flips[index], owstream.FLIP_X) ~= 0 and -1 or 1
            batch:add(self.quads[id], x * TILE, y * TILE, 0, across, 1, TILE / 2, TILE / 2)
        end
    end
    self.chunks[key] = { batch = batch, x = box.x * TILE, y = box.y * TILE, size = box.size_x * TILE }
end

function View:drop_chunk(key)
    if self.chunks[key] then self.chunks[key].batch:release() end
    self.chunks[key] = nil
end

-- Draws the chunks of a layer that come within `reach` of the hero.
function View:draw_layer(tiles, hero, reach)
    for key, chunk in pairs(self.chunks) do
        local half = chunk.size / 2
        local away = math.max(math.abs(chunk.x + half - hero.x), math.abs(chunk.y + half - hero.y)) - half
        if key.layer == tiles.layer and away < reach then graphics.draw(chunk.batch, chunk.x, chunk.y) end
    end
end

local function look_at(hero, x, y, zoom)
    graphics.origin()
    graphics.translate(x, y)
    graphics.scale(zoom)
    graphics.translate(-math.floor(hero.x), -math.floor(hero.y))
end

function View:draw_land(game, width, height)
    local hero, reach = game.hero, width / 2 / ZOOM
    look_at(hero, width / 2, height / 2, ZOOM)
    self:draw_layer(game.ground, hero, reach)
    self:draw_layer(game.plants, hero, reach)
    for _, gem in pairs(game.gems) do
        local bob = math.floor(1.5 * math.sin(4 * game.time_s + gem.x))
        graphics.draw(self.picture, self.quads[GEM], gem.x, gem.y - TILE + bob)
    end
    local pose = self.quads[HERO + (hero.is_walking and math.floor(game.time_s * 8) % 2 or 0)]
    local across = hero.facing[1] < 0 and -1 or 1
    graphics.draw(self.picture, pose, math.floor(hero.x), math.floor(hero.y), 0, across, 1, 8, 11)
    self:draw_layer(game.crowns, hero, reach)
end

-- All that is loaded, with the observer's two radii.
function View:draw_map(game, left, top, size)
    local hero, zoom = game.hero, 1 / 12
    graphics.origin()
    graphics.setColor(0.08, 0.1, 0.15)
    graphics.rectangle("fill", left - 3, top - 3, size + 6, size + 6, 4)
    graphics.setScissor(left, top, size, size)
    graphics.setColor(1, 1, 1)
    look_at(hero, left + size / 2, top + size / 2, zoom)
    self:draw_layer(game.ground, hero, size / 2 / zoom)
    graphics.setLineWidth(1 / zoom)
    graphics.circle("line", hero.x, hero.y, Game.RADIUS, 48)
    graphics.setColor(0.4, 0.2, 0.6)
    graphics.circle("line", hero.x, hero.y, Game.REQUIRED_RADIUS, 48)
    graphics.circle("fill", hero.x, hero.y, 3 / zoom)
    graphics.setScissor()
end

function View:draw(game)
    local width, height = graphics.getDimensions()
    graphics.setColor(1, 1, 1)
    if self.picture then self:draw_land(game, width, height) end
    self:draw_map(game, width - 172, 12, 160)

    local stats = game.world:stats()
    graphics.origin()
    graphics.setColor(0.08, 0.1, 0.15, 0.85)
    graphics.rectangle("fill", 0, height - 24, width, 24)
    graphics.setColor(1, 1, 1)
    local status = "%d gems     %d chunks     %d KiB     %d evictions"
    status = status:format(game.hero.gems, stats.resident_chunks, stats.used_bytes / 1024, stats.evictions)
    graphics.print(status, 8, height - 19)
    graphics.printf("arrows: walk     shift: run     space: chop a bush", 0, height - 19, width - 8, "right")
end

return View
