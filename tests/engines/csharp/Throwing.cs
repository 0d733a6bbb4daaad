using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Owstream;

// An exception in each kind of callback reaches the caller, and the world goes on.
static partial class Cases
{
    sealed class Bug : Exception
    {
        public Bug() : base("my\0bug") { }
    }

    static int bugsLeft;

    static void Strike()
    {
        if (Interlocked.Decrement(ref bugsLeft) >= 0) throw new Bug();
    }

    // With and without workers: the callback throws once, Wait throws that, and the next Wait succeeds.
    static void StrikesOnce(string path, Action<WorldOptions> setUp, Action<World> add = null, bool explains = false)
    {
        foreach (int workers in new[] { 0, 2 })
        {
            var options = new WorldOptions { Path = path, Workers = workers };
            setUp?.Invoke(options);
            using (var world = new World(options))
            {
                add?.Invoke(world);
                Observer player = world.AddObserver(new Double3(5, 5), 1);
                var reasons = new List<string>();
                Action<WorldEvent> note = next => reasons.Add(next.Kind == EventKind.Fail ? next.Text : "");
                bugsLeft = 1;
                Same(Throws<Bug>(() => player.Wait(note)).StackTrace.Contains("Cases."), true);
                player.Wait(note);
                Same(world.GetBytes(new ChunkKey(0, 0)).IsEmpty, false);
                if (explains) Same(reasons.Any(reason => reason.Contains("Bug: my bug")), true);
            }
        }
    }

    static byte[] Struck()
    {
        Strike();
        return Bytes("fine");
    }

    static void TestAGeneratorThrows(string path) => StrikesOnce(null, null, explains: true, add: world =>
        world.AddGenerator(world.AddLayer("made", Cell), (scope, key, seed) => scope.WriteChunk(key, Struck())));

    static void TestASourceThrows(string path) =>
        StrikesOnce(null, null, world => world.AddSource("made", Cell, 9, key => Struck()), true);

    static void TestASourcesTaskThrows(string path) => StrikesOnce(null, null, explains: true, add: world =>
        world.AddAsyncSource("made", Cell, 9, key => Task.Delay(5).ContinueWith(_ => Struck())));

    static void TestPrepareThrows(string path) =>
        StrikesOnce(path, options => options.Prepare = (key, data) => Struck());

    static void TestAZoneThrowsAsItBeginsOrEnds(string path)
    {
        Action<string> quiet = name => { }, striking = name => Strike();
        StrikesOnce(path, options => { options.OnZoneBegin = striking; options.OnZoneEnd = quiet; });
        StrikesOnce(path, options => { options.OnZoneBegin = quiet; options.OnZoneEnd = striking; });
    }

    static void TestTheClockThrows(string path)
    {
        var watch = Stopwatch.StartNew();
        StrikesOnce(path, options => options.Clock = () => Struck().Length + watch.Elapsed.TotalSeconds);
    }

    sealed class StrikingStream : MemoryStream
    {
        public StrikingStream(string path) : base(File.ReadAllBytes(path)) { }

        // It also gives less than it is asked for.
        public override int Read(byte[] buffer, int offset, int count)
        {
            Strike();
            return base.Read(buffer, offset, Math.Min(count, 50));
        }

        protected override void Dispose(bool disposing) => Strike();
    }

    static void TestAFileThrowsAsItIsOpenedReadOrClosed(string path)
    {
        Throws<Bug>(() => new World(new WorldOptions { Path = path, OpenFile = name => throw new Bug() }));
        StrikesOnce(path, options => options.OpenFile = name => new StrikingStream(name));
        var world = new World(new WorldOptions { Path = path, OpenFile = name => new StrikingStream(name) });
        bugsLeft = 1;
        Throws<Bug>(() => world.ReadChunk(new ChunkKey(-20, -20)));
        bugsLeft = 1;
        Throws<Bug>(world.Dispose);
        Same(world.IsClosed, true);
    }

    static void TestTheLogAndDisposeThrowAndTheWorldStillSavesAndCloses(string path)
    {
        var options = new WorldOptions { Path = path, Save = "game.save", OnLog = (level, text) => throw new Bug() };
        options.Prepare = (key, data) => key;
        options.Dispose = (key, made) => throw new Bug();
        var world = new World(options);
        Throws<Bug>(() => world.Update(0));
        world.AddObserver(new Double3(5, 5), 50).Wait(null);
        world.WriteRecord("hero", Bytes("saved"));
        Same(((Exception[])Throws<Bug>(world.Dispose).Data["Owstream.Others"]).Length, 15);
        Same(world.IsClosed, true);
        using (World again = Open(path, "game.save")) Same(Text(again.ReadRecord("hero")), "saved");
    }

    static void TestOnMarkedThrowsAndSavingSaysThatItFailed(string path)
    {
        World world = null;
        var options = new WorldOptions { Path = path, Save = "game.save", CommitIntervalS = 0 };
        options.OnMarked = keys => world.WriteChunk(keys[0], Struck(), new[] { "oak" });
        world = new World(options);
        world.AddObserver(new Double3(5, 5), 1).Wait(null);
        world.Mark(new ChunkKey(0, 0));
        bugsLeft = int.MaxValue;
        Throws<Bug>(() => Settle(world, null));
        Same(Throws<OwstreamException>(() => world.Flush()).InnerException is Bug, true);
        bugsLeft = 0;
        world.Snapshot("quick.save");
        world.Close();
        using (World again = Open(path, "quick.save")) Same(Text(again.ReadChunk(new ChunkKey(0, 0))), "fine");
    }

    static void TestAKernelThrowsAndNothingChanges(string path)
    {
        using (World world = Open(path))
        {
            world.Regions.Setup(new[] { 0 }, threads: 3);
            world.AddObserver(new Double3(), 40).Wait(null);
            Throws<Bug>(() => world.Regions.Run((scope, region) =>
            {
                scope.DeleteChunk(new ChunkKey(region.X, region.Y));
                if (region.X == 1 && region.Y == 1) throw new Bug();
            }, writes: 1));
            Throws<InvalidOperationException>(() => world.Regions.Run((scope, region) => world.Close(), reads: 1));
            Settle(world, next => throw new Exception($"There was a {next.Kind}."));
        }
    }

    static void TestProgressThrowsAndTheWorkStops(string path)
    {
        Action<long, long> stop = (done, total) => throw new Bug();
        using (World world = Open(path, "game.save"))
        {
            world.AddGenerator(0, (scope, key, seed) => scope.WriteChunk(key, Struck()));
            ChunkKey first = new ChunkKey(30, 30), last = new ChunkKey(33, 33);
            Throws<Bug>(() => world.Generate(first, last, stop));
            bugsLeft = int.MaxValue;
            Throws<Bug>(() => world.Generate(new ChunkKey(50, 50), new ChunkKey(50, 50)));
            bugsLeft = 0;
            Throws<Bug>(() => world.Verify(stop));
            world.Generate(first, last);
            world.Snapshot("quick.save");
        }
        Throws<Bug>(() => SaveFile.Verify("game.save", stop));
        Throws<Bug>(() => new World(
            new WorldOptions { Path = path, Save = "other.save", Snapshot = "quick.save", OnProgress = stop }));
        using (var pack = new PackWriter("never.ows", new PackOptions { OnProgress = stop }))
        {
            pack.AddChunk(new ChunkKey(0, 0, 0, pack.AddLayer("ground", Cell)), Bytes("sand"));
            Throws<Bug>(pack.Finish);
        }
        Same(File.Exists("never.ows"), false);
    }

    static void TestCorruptIsAnAnswerAndMisuseIsAnException(string path)
    {
        Action<Action<World>, Action<Action>> play = (add, expect) =>
        {
            var world = new World(new WorldOptions());
            add(world);
            expect(() => world.AddObserver(new Double3(5, 5), 1).Wait(null));
            world.Abandon();
        };
        var bad = new OwstreamException(Status.Corrupt, "no such biome");
        Action<Action> isExplained = wait =>
        {
            OwstreamException thrown = Throws<OwstreamException>(wait);
            Same((thrown == bad, thrown.Status, thrown.Message.Contains(bad.Message)), (false, Status.Corrupt, true));
        };
        Action<Action> isMisuse = wait => Throws<InvalidOperationException>(wait);
        play(world => world.AddGenerator(world.AddLayer("a", Cell), (scope, key, seed) => throw bad), isExplained);
        play(world => world.AddSource("a", Cell, 9, key => throw bad), isExplained);
        play(world => world.AddGenerator(world.AddLayer("a", Cell), (scope, key, seed) => world.Abandon()), isMisuse);
        play(world => world.AddSource("a", Cell, 9, key => new byte[10]), isMisuse);
        play(world => world.AddAsyncSource("a", Cell, 9, key => null), isMisuse);
    }
}
