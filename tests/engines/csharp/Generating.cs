using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Owstream;

static partial class Cases
{
    static readonly Double3 Cell = new Double3(10, 10);

    // test_csharp.py reads the save, and works out by itself what it should hold.
    static void Generate(string save)
    {
        using (var world = new World(new WorldOptions { Save = save, Seed = 7 }))
        {
            int heights = world.AddLayer("heights", Cell), sums = world.AddLayer("sums", Cell);
            int trees = world.AddEntityLayer("trees", Cell);
            TileGrid floor = world.AddTileLayer("floor", new Double3(5, 5), 2, 2);
            world.AddGenerator(heights, (scope, key, seed) =>
            {
                if (key.X != key.Y) scope.WriteChunk(key, new[] { (byte)(key.X * 5 + key.Y + (int)seed) });
            });
            world.AddGenerator(sums, (scope, key, seed) =>
            {
                int sum = 0;
                for (int x = key.X - 1; x <= key.X + 1; ++x)
                    if (scope.TryReadChunk(new ChunkKey(x, key.Y, 0, heights), out var bytes)) sum += bytes[0];
                scope.WriteChunk(key, Bytes($"{sum}"));
            }, new GeneratorOptions { Inputs = new[] { new GeneratorInput(heights, 1) }, Version = 3 });
            world.AddGenerator(trees, (scope, key, seed) =>
                scope.Spawn(trees, new EntityDesc { Position = new Double3(key.X * 10 + 1, key.Y * 10), Type = "fir" }));
            world.AddGenerator(floor.Layer, (scope, key, seed) =>
                scope.Tiles(floor).Fill(floor.BoxOf(key), new[] { key.X, key.Y, 8, 9 }));
            GC.Collect();
            long last = 0;
            foreach (int layer in new[] { sums, trees, floor.Layer })
                world.Generate(new ChunkKey(1, 1, 0, layer), new ChunkKey(4, 4, 0, layer), (done, total) => last = done);
            Same(last, 16);
        }
    }

    static void TestAGeneratorsVersionIsKeptAndItsKeysGiveTheSameIds(string path)
    {
        Func<GeneratorOptions, ulong[], Dictionary<string, ulong>> play = (options, keys) =>
        {
            using (World world = Open(null, "game.save"))
            {
                int trees = world.AddEntityLayer("trees", Cell), rock = world.AddLayer("rock", Cell);
                options.EntityKeys = true;
                world.AddGenerator(trees, (scope, cell, seed) =>
                {
                    foreach (ulong key in keys) scope.Spawn(trees, new EntityDesc { Type = $"tree {key}" }, key);
                }, options);
                var keep = new GeneratorOptions { Keep = true };
                world.AddGenerator(rock, (scope, cell, seed) => scope.WriteChunk(cell, Bytes($"{keys.Length}")), keep);
                world.AddObserver(new Double3(5, 5), 1).Wait(null);
                Same(Text(world.GetBytes(new ChunkKey(0, 0, 0, rock))), "2");
                var ids = new Dictionary<string, ulong>();
                foreach (Entity tree in world.Entities) ids.Add(tree.Type, tree.Id);
                return ids;
            }
        };
        var first = play(new GeneratorOptions { Version = 1 }, new ulong[] { 4, 9 });
        Refused(Status.Mismatch, () => play(new GeneratorOptions { Version = 2 }, new ulong[0]));
        Same(play(new GeneratorOptions { Version = 2, Upgrade = true }, new ulong[] { 9 })["tree 9"], first["tree 9"]);
    }

    static void TestAGeneratorThatIsNoLongerWantedIsCancelledQuietly(string path)
    {
        var started = new ManualResetEventSlim();
        WorldScope kept = null;
        Status refusal = Status.Ok;
        using (var world = new World(new WorldOptions()))
        {
            world.AddGenerator(world.AddLayer("slow", Cell), (scope, key, seed) =>
            {
                kept = scope;
                started.Set();
                while (!scope.IsCancelled) Thread.Sleep(1);
                try { scope.WriteChunk(key, Bytes("late")); }
                catch (OwstreamException thrown) when ((refusal = thrown.Status) == Status.Ok) { }
            });
            world.AddObserver(new Double3(5, 5), 1);
            while (!started.Wait(1)) world.Update(0);
        }
        Same(refusal, Status.Cancelled);
        Throws<ObjectDisposedException>(() => kept.DeleteChunk(new ChunkKey()));
    }

    static void TestASourceFillsWhatThePackLacksAndIsAskedAgainAfterInvalidate(string path)
    {
        using (World world = Open(path))
        {
            string season = "spring";
            ChunkKey packed = new ChunkKey(19, 0), beyond = new ChunkKey(20, 0);
            Same(world.AddSource("ground", Cell, 100, key => key == beyond ? Bytes(season) : null), 0);
            var held = new Dictionary<ChunkKey, string>();
            Action<WorldEvent> keep = next => held[next.Key] = $"{next.Kind} {next.Size}";
            world.AddObserver(new Double3(205, 5), 6).Wait(keep);
            Same((held.Count, held[packed], held[beyond]), (2, "Load 100", "Load 6"));
            season = "fall";
            world.Invalidate(beyond, beyond);
            Settle(world, keep);
            Same((held[beyond], Text(world.GetBytes(beyond))), ("Change 4", "fall"));
        }
    }

    static void TestASourceAnswersLaterAndClosingDoesNotWaitForIt(string path)
    {
        foreach (bool abandons in new[] { false, true })
        {
            var asked = new List<(ChunkKey Key, TaskCompletionSource<byte[]> Answer)>();
            var world = new World(new WorldOptions { Workers = 0, MaxRequests = 3 });
            world.AddAsyncSource("net", Cell, 100, key =>
            {
                asked.Add((key, new TaskCompletionSource<byte[]>()));
                return asked.Last().Answer.Task;
            });
            world.AddObserver(new Double3(), 30);
            Settle(world, null);
            Same(asked.Count, 3);
            asked[0].Answer.SetResult(Bytes("late"));
            for (int tries = 0; world.GetBytes(asked[0].Key).IsEmpty && tries < 5000; ++tries, Thread.Sleep(1))
                Settle(world, null);
            Same(Text(world.GetBytes(asked[0].Key)), "late");
            if (abandons) world.Abandon();
            else world.Close(timeoutS: 5);
            asked[1].Answer.SetResult(Bytes("too late"));
            asked[2].Answer.SetException(new Exception("Nobody hears this."));
        }
    }

    // It returns while the workers are busy in C#.
    static void ExitWithAWorldOpen(string save)
    {
        var world = new World(new WorldOptions { Save = save, CommitIntervalS = 1000 });
        int made = 0;
        world.AddGenerator(world.AddLayer("slow", Cell), (scope, key, seed) =>
        {
            Interlocked.Increment(ref made);
            Thread.Sleep(1);
            scope.WriteChunk(key, Bytes("made"));
        });
        world.AddObserver(new Double3(), 300);
        while (Volatile.Read(ref made) < 5) world.Update(0);
        Same(world.Stats.LoadingChunks > 0, true);
        world.WriteRecord("hero", Bytes("left"));
    }
}
