using System;
using System.Linq;
using System.Threading;
using Owstream;

static partial class Cases
{
    static readonly RegionKey[] HomeRegion = { new RegionKey(0, 0) };

    // All falls one tile in each step, across the borders of regions. Each kernel reads `from` and writes `to`.
    static void TestKernelsStepAGridAsOneLoopDoes(string path)
    {
        const int Side = 32;
        using (World world = Open(null))
        {
            TileGrid from = world.AddTileLayer("a", new Double3(1, 1), 8, 8);
            TileGrid to = world.AddTileLayer("b", new Double3(1, 1), 8, 8);
            world.Regions.Setup(new[] { from.Layer, to.Layer }, threads: 3);
            world.AddObserver(new ObserverOptions { Position = new Double3(16, 16), Radius = 15, Box = true })
                .Wait(null);
            var (all, random) = (new TileBox(0, 0, Side, Side), new Random(1));
            int[] wanted = Enumerable.Range(0, Side * Side).Select(_ => random.Next(100)).ToArray();
            from.Fill(all, wanted);
            for (int step = 0; step < 3; ++step)
            {
                Settle(world, null);
                int ran = world.Regions.Run((scope, region) =>
                {
                    var above = new int[64];
                    scope.Tiles(from).Copy(new TileBox(region.X * 8, region.Y * 8 - 1, 8, 8), above);
                    int[] fallen = Array.ConvertAll(above, Math.Abs); // The top row, under NotLoaded, becomes 2.
                    scope.Tiles(to).Fill(new TileBox(region.X * 8, region.Y * 8, 8, 8), fallen);
                }, world.Regions.MaskOf(from.Layer), world.Regions.MaskOf(to.Layer));
                Same(ran, 16);
                wanted = Enumerable.Repeat(-TileGrid.NotLoaded, Side).Concat(wanted).Take(Side * Side).ToArray();
                TileGrid swapped = from;
                from = to;
                to = swapped;
            }
            var found = new int[Side * Side];
            from.Copy(all, found);
            Same(string.Join(" ", found), string.Join(" ", wanted));
        }
    }

    static void TestLocksLetManyThreadsCountInOneChunk(string path)
    {
        using (World world = Open(path))
        {
            var home = new ChunkKey(0, 0);
            world.Regions.Setup(new[] { 0 });
            world.AddObserver(new Double3(5, 5), 1).Wait(null);
            world.WriteChunk(home, Bytes("0"));
            Thread[] threads = Enumerable.Range(0, 4).Select(_ => new Thread(() =>
            {
                for (int turn = 0; turn < 50; ++turn)
                    using (RegionLock held = world.Regions.Lock(HomeRegion, writes: 1))
                    {
                        held.TryReadChunk(home, out ReadOnlySpan<byte> count);
                        held.WriteChunk(home, Bytes($"{int.Parse(Text(count)) + 1}"));
                        if (turn % 2 == 0) held.Commit();
                    }
            })).ToArray();
            foreach (Thread thread in threads) thread.Start();
            foreach (Thread thread in threads)
                while (!thread.Join(1)) Settle(world, null);
            Settle(world, null);
            Same(Text(world.GetBytes(home)), "100");
        }
    }

    static void TestALockEditsEntitiesAndTilesAndKeepsOthersOut(string path)
    {
        using (World world = Open(path))
        {
            int things = world.FindLayer("things");
            var cell = new ChunkKey(0, 0, 0, things);
            TileGrid floor = world.AddTileLayer("floor", new Double3(1, 1), 10, 10);
            world.Regions.Setup(new[] { things, floor.Layer }, new Double3(20, 20));
            Throws<ArgumentException>(() => world.Regions.MaskOf(0));
            ulong weed = world.Entities.Spawn(things, new EntityDesc { Type = "weed" });
            world.AddObserver(new Double3(10, 10), 20).Wait(null);

            RegionLock held = world.Regions.Lock(HomeRegion, writes: 3);
            Same(world.Regions.TryLock(HomeRegion, reads: 2), null);
            world.Regions.TryLock(HomeRegion, writes: 4).Dispose();
            Refused(Status.Locked, () => floor.Set(15, 1, 0, new GridTile(1)));
            Throws<OwstreamException>(() => world.Close());
            Entity stale = held.ReadEntities(cell)[0], oak = held.ReadEntities(cell)[0];
            Throws<InvalidOperationException>(() => stale.ReadDesc());
            held.Edit(oak, new Double3(15, 15), Bytes("moved"));
            held.Destroy(weed);
            held.Spawn(things, new EntityDesc { Type = "sapling" });
            held.Tiles(floor).Set(15, 1, 0, new GridTile(7));
            var stack = new GridTile[1];
            Same((floor.Get(15, 1, 0, stack), held.Tiles(floor).Get(15, 1, 0, stack), stack[0].Id), (0, 1, 7));
            Throws<NotSupportedException>(() => held.Tiles(floor).ReadCell(0, 0));
            held.Commit();

            Throws<InvalidOperationException>(() => oak.ReadDesc());
            Throws<ObjectDisposedException>(held.Commit);
            Settle(world, null);
            Same((world.Entities.ReadCell(cell).Single().Value.Type, floor.ReadCell(1, 0).Single().X), ("sapling", 15));
            EntityDesc moved = world.Entities.ReadCell(new ChunkKey(1, 1, 0, things))[oak.Id];
            Same((moved.Type, Text(moved.Data.Span)), ("chêne", "moved"));
        }
    }

    static void TestALockThatIsForgottenIsReleasedWhenItIsCollected(string path)
    {
        using (World world = Open(path))
        {
            world.Regions.Setup(new[] { 0 });
            var thread = new Thread(() => world.Regions.Lock(HomeRegion, writes: 1));
            thread.Start();
            thread.Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            using (RegionLock next = world.Regions.TryLock(HomeRegion, writes: 1)) Same(next != null, true);
        }
    }
}
