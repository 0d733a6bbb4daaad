using System;
using System.Collections.Generic;
using System.Linq;
using Owstream;

static partial class Cases
{
    static void TestWritesLastAndASnapshotGoesBack(string path)
    {
        using (World world = Open(path, "game.save"))
        {
            var notes = new ChunkKey(0, 0, layer: world.AddLayer("notes", new Double3(10, 10)));
            var batch = new WriteBatch();
            batch.WriteChunk(new ChunkKey(0, 0), Bytes("a crater"), new[] { "music" });
            batch.DeleteChunk(new ChunkKey(1, 0));
            batch.WriteRecord("héros", Bytes("early"));
            world.Write(batch);
            world.WriteChunk(notes, Bytes("a note"));
            world.WriteRecord("empty", null);
            world.Flush();
            Same(world.Stats.UnsavedBytes, 0);

            var tickets = new List<ulong> { world.StartSnapshot("quick.save"), world.StartFlush() };
            Settle(world, next => tickets.Remove(next.Status == Status.Ok ? next.Handle : 0));
            Same(tickets.Count, 0);

            batch.DeleteRecord("empty");
            batch.WriteChunk(new ChunkKey(0, 0, layer: 99), Bytes("nowhere"));
            Refused(Status.Argument, () => world.Write(batch));
            Same(world.ReadRecord("empty").Length, 0);
            world.DeleteRecord("empty");
            world.WriteRecord("héros", Bytes("late"));
            world.RevertChunk(new ChunkKey(1, 0));
            Refused(Status.Locked, () => Open(path, "game.save"));
        }
        foreach (bool quickLoad in new[] { false, true })
        {
            using (World world = Open(path, "game.save", quickLoad ? "quick.save" : null))
            {
                world.AddObserver(new Double3(5, 5), 10).Wait(null);
                Same(Text(world.GetBytes(new ChunkKey(0, 0))), "a crater");
                Same(Text(world.GetBytes(world.FindAsset("music"))), "notes");
                Same(world.GetBytes(new ChunkKey(1, 0)).Length, quickLoad ? 0 : 100);
                Same(Text(world.ReadRecord("héros")), quickLoad ? "early" : "late");
                Same(world.ReadRecord("empty") != null, quickLoad);
            }
        }
    }

    static void TestEntitiesAreSavedAsTheyDisappear(string path)
    {
        var ids = new ulong[3];
        using (World world = Open(path, "game.save"))
        {
            int animals = world.AddEntityLayer("animals", new Double3(20, 20));
            var wolf = new EntityDesc { Type = "wolf", Data = Bytes("hungry"), BoundsMax = new Float3(1, 2, 3) };
            Observer player = world.AddObserver(new Double3(), 50);
            world.Entities.Spawn(animals, new[] { wolf, wolf, wolf }, ids);
            player.Wait(null);
            world.Entities.Move(ids, new[] { new Double3(1, 1), new Double3(30, 2), new Double3(3, 3) });
            Throws<ArgumentException>(() => world.Entities.Move(ids, new Double3[2]));
            var dog = new EntityDesc { Type = "dog", Position = new Double3(7, 7), Assets = new[] { "oak" } };
            world.Entities.Edit(ids[0], dog);
            world.Entities.Destroy(ids[2]);
            var destroyed = new List<ulong>();
            Settle(world, next =>
            {
                foreach (Entity one in next.Entities)
                    if (one.IsDestroyed) destroyed.Add(one.Id);
            });
            Same(destroyed.Single(), ids[2]);

            world.Close(next =>
            {
                foreach (Entity one in next.Entities)
                {
                    world.Entities.Edit(one, one.Position, Bytes(Text(one.Data) + "!"));
                    Same(Text(one.Data).EndsWith("!"), false);
                }
            });
        }
        using (World world = Open(path, "game.save"))
        {
            world.AddEntityLayer("animals", new Double3(20, 20));
            world.AddObserver(new Double3(), 50).Wait(null);
            var found = new List<string>();
            foreach (Entity one in world.Entities)
                found.Add($"{one.Type} {one.Position} {Text(one.Data)} {(one.AssetCount > 0 ? one.GetAsset(0) : "-")}");
            found.Sort(StringComparer.Ordinal);
            Same(string.Join("; ", found),
                "chêne (5, 6, 0) tall! oak; dog (7, 7, 0) ! oak; wolf (30, 2, 0) hungry! -");
            Same((world.Entities.TryFind(ids[1], out Entity wolf), wolf.Cell.X), (true, 1));
            Same((wolf.BoundsMax, world.Entities.TryFind(ids[2], out wolf)), (new Float3(1, 2, 3), false));
        }
    }

    static void TestTilesAreEditedAcrossChunksAndSaved(string path)
    {
        var box = new TileBox(-2, 0, 9, 2);
        int[] ids = Enumerable.Range(0, 18).ToArray(), found = new int[18];
        var stack = new GridTile[2];
        var lamp = new GridTile(70) { OffsetY = -3, Flips = TileFlips.Diagonal };
        using (World world = Open(null, "game.save"))
        {
            TileGrid floor = world.AddTileLayer("floor", new Double3(2, 2), 4, 8);
            Same(floor.Get(0, 0, 0, stack), TileGrid.NotLoaded);
            Refused(Status.NotLoaded, () => floor.Set(0, 0, 0, lamp));
            world.AddObserver(new Double3(), 30).Wait(null);
            floor.Fill(box, ids, ids.Select(id => (int)TileTraits.Walkable).ToArray());
            floor.Set(6, 1, 0, lamp, TileEditKind.Push);
            floor.Set(new[] { new TileEdit { X = -2, Kind = TileEditKind.Pop } });
        }
        using (World world = Open(null, "game.save"))
        {
            TileGrid floor = world.AddTileLayer("floor", new Double3(2, 2), 4, 8);
            world.AddObserver(new Double3(), 30).Wait(null);
            Same((floor.TileSize, floor.BoxOf(new ChunkKey(-1, 2))), (new Double3(2, 2), new TileBox(-4, 16, 4, 8)));
            floor.Copy(box, found);
            ids[0] = TileGrid.Empty;
            Same(string.Join(" ", found), string.Join(" ", ids));
            floor.Copy(box, found, TilePlane.OffsetY, 1);
            Same((found[17], floor.Get(6, 1, 0, stack)), (-3, 2));
            Same((stack[0], stack[1]), (new GridTile(17, TileTraits.Walkable), lamp));
            var bits = new byte[4];
            floor.CopyCollisions(box, bits);
            Same(BitConverter.ToString(bits), "00-00-00-01");
            Throws<ArgumentException>(() => floor.CopyCollisions(box, new byte[3]));
            Throws<ArgumentException>(() => floor.Copy(box, new int[17]));
            Throws<ArgumentException>(() => floor.Fill(box, ids, new int[17]));
            Throws<ArgumentException>(() => floor.Copy(new TileBox(0, 0, -1, 1), found));
        }
    }
}
