using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Owstream;

static partial class Cases
{
    static void TestAnUpdateNamesItsBaseAndOpensOnlyOverIt(string path)
    {
        ulong version;
        using (World world = Open(path), same = Open(path))
        {
            version = world.GetPack(0).Version;
            Same(world.GetPack(0).BaseVersion, null);
            world.Diff(same, "update.ows");
        }
        Refused(Status.Mismatch, () => Open("update.ows"));
        using (var alone = new World(new WorldOptions { Path = "update.ows", WithoutBase = true }))
        {
            PackInfo info = alone.GetPack(0);
            Same((info.BaseVersion.Value, info.BaseName), (version, Path.GetFileName(path)));
            Same(info.Bytes, new FileInfo("update.ows").Length);
        }
        using (var world = new World(new WorldOptions { Path = path, Patches = new[] { "update.ows" } }))
            Same((world.PackCount, world.GetPack(1).Version), (2, version));
    }

    // The island's successor lies beside it, and has a chunk that compresses well.
    static World OpenNext(string path) => Open(Path.Combine(Path.GetDirectoryName(path), "next.ows"));

    static void TestDiffTakesACompressionAndThreads(string path)
    {
        using (World world = Open(path), next = OpenNext(path))
        {
            world.Diff(next, "usual.ows");
            world.Diff(next, "alone.ows", threads: 1);
            world.Diff(next, "plain.ows", compression: 0);
            Refused(Status.Argument, () => world.Diff(next, "bad.ows", compression: 23));
            Throws<ArgumentOutOfRangeException>(() => world.Diff(next, "bad.ows", compression: -1));
            Throws<ArgumentOutOfRangeException>(() => world.Diff(next, "bad.ows", threads: 0));
        }
        Same(File.ReadAllBytes("alone.ows").SequenceEqual(File.ReadAllBytes("usual.ows")), true);
        Same((new FileInfo("usual.ows").Length < 10000, new FileInfo("plain.ows").Length > 100000), (true, true));
    }

    static void TestDiffReportsProgressAndStopsIfThatThrows(string path)
    {
        using (World world = Open(path), next = OpenNext(path))
        {
            var shares = new List<double>();
            world.Diff(next, "update.ows", onProgress: (done, total) =>
            {
                GC.Collect();
                shares.Add((double)done / total);
            });
            Same((shares.Count > 1, shares.SequenceEqual(shares.OrderBy(share => share))), (true, true));
            Same(shares.Last() > 0.5 && shares.Last() <= 1, true);

            File.WriteAllText("update.ows", "old");
            Throws<OperationCanceledException>(() =>
                world.Diff(next, "update.ows", onProgress: (done, total) => throw new OperationCanceledException()));
            Same(File.ReadAllText("update.ows"), "old");
        }
    }
}
