using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Owstream;

static partial class Cases
{
    // The same as write_town in bindings.py.
    static void WriteTown(string path)
    {
        var options = new PackOptions { Name = "town", Metadata = Bytes("hello"), Compression = 3, Threads = 1 };
        using (var pack = new PackWriter(path, options))
        {
            pack.AddLayer("ground", Cell, new PackLayerOptions
            {
                Format = "heights", Metadata = Bytes("m"), ElementBytes = 2, RowElements = 4, State = LayerState.Off,
            });
            int things = pack.AddEntityLayer("things", Cell, byBounds: true);
            int floor = pack.AddTileLayer("floor", new Double3(1, 1), 2, 2, metadata: Bytes("t"));
            int cellar = pack.AddSpace("cellar");
            var costs = new Dictionary<string, long> { ["video"] = 64 };
            pack.AddChunk(new ChunkKey(-1, 2, space: cellar), Bytes("sand"), new[] { "oak" }, costs);
            pack.DeleteChunk(new ChunkKey(3, 3));
            pack.AddAsset("oak", Bytes("triangles"), new[] { "bark" }, costs, resident: true);
            pack.AddExternalAsset("bark");
            pack.AddRecord("hero", Bytes("new"));
            pack.DeleteRecord("villain");
            pack.AddPortal(
                new Portal { From = new Double3(1, 2), To = new Double3(3, 4), ToSpace = cellar, Radius = 5 });
            var oak = new EntityDesc { Position = new Double3(15, 6), Type = "chêne", Data = Bytes("tall") };
            pack.AddEntities(new ChunkKey(1, 0, 0, things), new Dictionary<ulong, EntityDesc> { [42] = oak });
            var cell = new ChunkKey(1, 0, 0, floor);
            Throws<ArgumentException>(() => pack.AddTiles(cell, new int[3]));
            var push = new TileEdit { X = 3, Y = 1, Kind = TileEditKind.Push, Tile = new GridTile(9) };
            pack.AddTiles(cell, new[] { 1, 2, 3, 4 }, new[] { 0, 1, 0, 1 }, new[] { push }, new[] { "oak" });
            pack.Finish();
            Throws<ObjectDisposedException>(pack.Finish);
        }
    }

    // One line for each thing that the island holds, as describe_island in bindings.py has it.
    static void Describe(string path)
    {
        using (World world = Open(path))
        {
            foreach (ChunkEntry entry in world.ListChunks())
            {
                ChunkKey key = entry.Key;
                string hex = BitConverter.ToString(world.ReadChunk(key)).Replace("-", "").ToLowerInvariant();
                string needs = string.Join(",", world.ReadChunkAssets(key));
                Console.WriteLine($"chunk {key.X} {key.Y} {key.Layer} {entry.Size} {entry.StoredSize} {hex} {needs}");
            }
            for (int number = 0; number < world.AssetCount; ++number)
            {
                AssetInfo asset = world.GetAsset(number);
                Console.WriteLine($"asset {asset.Name} {asset.Size} {string.Join(",", asset.Assets)}");
            }
            for (int number = 0; number < world.SpaceCount; ++number)
                Console.WriteLine($"space {world.GetSpace(number).Name} {world.GetSpace(number).Max.X}");
            var (totals, level) = (world.GetPack(0).Totals, world.GetPack(0).Levels[0]);
            Console.WriteLine($"pack {world.Name} {totals.Entries} {totals.IndexBytes} {level.RawBytes}");
            Console.WriteLine($"cells {world.GetLayer(0).MinCell.X} {world.GetLayer(0).MaxCell.Y}");
        }
    }

    static void TestSlicesAreWrittenReadThroughStreamsAndVerified(string path)
    {
        using (var pack = new PackWriter("sliced", new PackOptions { SliceCells = 16, Compression = 0 }))
        {
            pack.AddLayer("ground", Cell);
            for (int x = 0; x < 40; ++x) pack.AddChunk(new ChunkKey(x, 0), Bytes($"crater {x}."));
            for (int n = 0; n < 300; ++n) pack.AddRecord($"{n:000}", Bytes("x"));
            pack.Finish();
        }
        using (var pack = new PackWriter("sliced", new PackOptions { SliceCells = 16 })) pack.AddLayer("never", Cell);
        Throws<OwstreamException>(() => new PackWriter("next.ows", new PackOptions { Base = "none.ows" }).Finish());
        foreach (string file in Directory.GetFiles("sliced", "*", SearchOption.AllDirectories))
        {
            byte[] bytes = File.ReadAllBytes(file);
            int at = System.Text.Encoding.ASCII.GetString(bytes).IndexOf("crater 33.", StringComparison.Ordinal);
            if (at >= 0) bytes[at] ^= 1;
            File.WriteAllBytes(file, bytes);
        }
        var opened = new List<Stream>();
        var options = new WorldOptions { Path = "sliced", Workers = 0 };
        options.OpenFile = name =>
        {
            opened.Add(File.OpenRead(name));
            return opened.Last();
        };
        using (var world = new World(options))
        {
            Same(Text(world.ReadChunk(new ChunkKey(17, 0))), "crater 17.");
            Same(world.ReadChunk(new ChunkKey(0, 1)), null);
            Same(world.ReadRecordNames().SequenceEqual(Enumerable.Range(0, 300).Select(n => $"{n:000}")), true);
            Same((world.Verify().Single().Key.Value, world.GetPack(0).Totals.SliceCount), (new ChunkKey(33, 0), 3L));
        }
        Same((opened.Count > 3, opened.Any(stream => stream.CanRead)), (true, false));
        options.Path = "none.ows";
        Refused(Status.Absent, () => new World(options));
    }
}
