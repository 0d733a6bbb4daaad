using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Owstream;

static partial class Cases
{
    static void TestALiveSaveIsPeekedAtListedAndOpenedReadOnly(string path)
    {
        ChunkKey home = new ChunkKey(0, 0), next = new ChunkKey(1, 0);
        using (World world = Open(path, "game.save"))
        {
            Refused(Status.NotLoaded, () => world.TryPeekChunk(home, out _));
            for (int x = 0; x < 300; ++x) world.WriteChunk(new ChunkKey(x, 0), Bytes("a"));
            world.DeleteChunk(next);
            Same((world.TryPeekChunk(home, out ReadOnlySpan<byte> bytes), Text(bytes)), (true, "a"));
            Same(world.TryPeekChunk(next, out bytes), false);
            world.Flush();

            using (var visitor = new World(new WorldOptions { Path = path, Save = "game.save", ReadOnly = true }))
            {
                Same(visitor.ReadSavedCells(home, new ChunkKey(999, 0)).Count, 300);
                List<SavedCell> cells = visitor.ReadSavedCells(home, next);
                Same(string.Join(" ", cells.Select(cell => (cell.Size, cell.IsDeleted))), "(1, False) (0, True)");
                Same((cells[1].Key, cells[1].WrittenS > 0), (next, true));
                Refused(Status.State, () => visitor.WriteChunk(home, Bytes("never")));
            }
        }
    }

    static void TestEntitiesAreChangedByIdWhileTheyAreNotLoaded(string path)
    {
        const ulong Oak = (1UL << 62) - 1;
        using (World world = Open(path, "game.save"))
        {
            int animals = world.AddEntityLayer("animals", new Double3(20, 20), positionIntervalS: 30);
            ulong id = world.Entities.Spawn(animals, new EntityDesc
            {
                Position = new Double3(150, 1), Type = "wolf", Data = Bytes("hungry"), Assets = new[] { "oak" },
            });
            Same(world.Entities.TryLocate(id, out ChunkKey cell, out EntityDesc wolf), true);
            world.Entities.Erase(new[] { id, Oak });
            Same(world.Entities.TryLocate(id, out _, out _), false);
            world.Entities.Put(id, cell.Layer, wolf);
            Same((world.Entities.TryLocate(id, out cell, out wolf), cell), (true, new ChunkKey(7, 0, 0, animals)));
            Same((wolf.Type, Text(wolf.Data.Span), wolf.Assets.Single()), ("wolf", "hungry", "oak"));
            world.Entities.Revert(id);
            Same(world.Entities.TryLocate(id, out _, out _), false);

            world.Entities.RevertCell(new ChunkKey(0, 0, layer: world.FindLayer("things")));
            world.AddObserver(new Double3(), 50).Wait(null);
            Same(world.Entities.TryFind(Oak, out _), true);
        }
    }

    static void TestASaveIsTrimmedRestoredAndRepaired(string path)
    {
        using (World world = Open(path, "game.save"))
        {
            for (int x = 0; x < 4; ++x) world.WriteChunk(new ChunkKey(x, 0), Bytes($"crater {x}"));
            world.Snapshot("backup.save");
            world.Flush();
            Same(SaveFile.Info("game.save").Chunks, 4);
            Refused(Status.Locked, () => SaveFile.Compact("game.save"));
        }
        var east = new CellChoice { Layer = "ground", Min = new Double3(15, 0) };
        Same(SaveFile.Revert("game.save", new CellChoice { BeforeS = 0 }).ChangedChunks, 0);
        Same(SaveFile.Revert("game.save", east, dryRun: true).ChangedChunks, 3);
        Same(SaveFile.Revert("game.save", east).ChangedChunks, 3);
        Same(SaveFile.Restore("game.save", "backup.save", new CellChoice { Max = new Double3(25, 5) }).Chunks, 3);
        SaveReport compacted = SaveFile.Compact("game.save");
        Same((compacted.Format, compacted.FileBytes), (2, new FileInfo("game.save").Length));

        byte[] file = File.ReadAllBytes("backup.save");
        file[Encoding.ASCII.GetString(file).IndexOf("crater 2", StringComparison.Ordinal)] ^= 1;
        File.WriteAllBytes("backup.save", file);
        Same((SaveFile.Verify("game.save").Damaged, SaveFile.Verify("backup.save").Damaged), (0L, 1L));
        SaveDamage damage = SaveFile.Verify("backup.save").Damage.Single();
        Same((damage.Kind, damage.Space, damage.Layer, damage.X, damage.Y), (DamageKind.Chunk, "main", "ground", 2, 0));
        SaveReport repaired = SaveFile.Repair("backup.save", "repaired.save");
        Same((repaired.Chunks, repaired.Damaged), (3L, 1L));
        var options = new WorldOptions { Path = path, Save = "game.save", Snapshot = "backup.save" };
        Refused(Status.Corrupt, () => new World(options));
        options.Salvage = true;
        new World(options).Close();
    }
}
