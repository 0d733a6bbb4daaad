using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using Owstream;

static partial class Cases
{
    static void TestWhatWorkersPrepareArrivesWithItsEventAndIsDisposedOfOnce(string path)
    {
        var alive = new ConcurrentDictionary<object, ChunkKey>();
        var (main, loads) = (Thread.CurrentThread, 0);
        var options = new WorldOptions { Path = path, HysteresisCells = 0, HysteresisS = 0 };
        options.Prepare = (key, data) =>
        {
            byte[] copy = data.ToArray();
            alive[copy] = key;
            return copy;
        };
        options.Dispose = (key, made) =>
            Same((alive.TryRemove(made, out ChunkKey of), of, Thread.CurrentThread), (true, key, main));
        var world = new World(options);
        Action<WorldEvent> compare = next =>
        {
            if (next.Kind != EventKind.Load || next.Key.Layer != 0) return;
            Same(next.Data.ToArray().SequenceEqual((byte[])next.Prepared), true);
            Same(world.Explain(next.Key).Prepared, next.Prepared);
            ++loads;
        };
        Observer player = world.AddObserver(new Double3(), 25);
        for (int x = 0; x < 150; x += 30, GC.Collect())
        {
            player.Move(new Double3(x, 0));
            player.Wait(compare);
        }
        world.Close(compare);
        Same((loads > 80, alive.Count), (true, 0));
    }

    static void TestRetainedBytesOutlastTheirChunk(string path)
    {
        using (World world = Open(path))
        {
            var home = new ChunkKey(0, 0);
            Observer player = world.AddObserver(new Double3(5, 5), 1);
            player.SetVelocity(new Double3(2, 0));
            Same((player.RequiredCells, player.MissingCells), (2L, 2L));
            player.Wait(null);
            Same((player.Position, player.Velocity, player.Space), (new Double3(5, 5), new Double3(2, 0), 0));
            world.SetCost(home, 77);
            ChunkInfo info = world.Explain(home);
            Same((info.WantedBy, info.RequiredBy, info.Size, info.HostBytes), (1, 1, 100L, 77L));
            RetainedChunk kept = world.Retain(home);
            player.Remove();
            Settle(world, null);
            Same(kept.Data.ToArray().SequenceEqual(world.ReadChunk(home)), true);
            Same((world.GetBytes(home).Length, world.Stats.RetainedBytes), (0, 100L));
            kept.Dispose();
            Same(world.Stats.RetainedBytes, 0);
            Throws<ObjectDisposedException>(() => kept.Data.ToArray());
        }
    }

    static void TestSavedLayersBatchesAndOutdatedLevels(string path)
    {
        var wolves = new Dictionary<ulong, EntityDesc> { [5] = new EntityDesc(), [6] = new EntityDesc() };
        using (World world = Open(null, "game.save"))
        {
            int animals = world.AddEntityLayer("animals", Cell);
            int hills = world.AddSource("hills", Cell, 9, key => Bytes("hill"), lodCount: 2);
            world.Entities.Put(animals, wolves);
            world.AddObserver(new Double3(5, 5), 1).Wait(null);
            wolves[6] = new EntityDesc { Type = "wolf" };
            world.Entities.Edit(wolves);
            world.WriteChunk(new ChunkKey(3, 0, 0, hills), Bytes("pit"));
            var coarse = new ChunkKey[2];
            Same((world.ListOutdated(coarse), coarse[0]), (1, new ChunkKey(1, 0, 0, hills, lod: 1)));
        }
        using (World world = Open(null, "game.save"))
        {
            world.AddSavedLayers();
            var found = world.Entities.ReadCell(new ChunkKey(0, 0, 0, world.FindLayer("animals")));
            Same((found.Count, found[6].Type), (2, "wolf"));
        }
    }

    static void TestPlanesComeFromAMatrix(string path)
    {
        // It sees 4 units to each side of the origin, which is at x = 100.
        double[] matrix = { 0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 1 };
        double[] planes = new double[24], ofFloats = new double[24];
        ViewPlanes.FromMatrix(matrix, planes, MatrixTraits.ZeroToOne, new Double3(100, 0));
        ViewPlanes.FromMatrix(
            Array.ConvertAll(matrix, value => (float)value), ofFloats, MatrixTraits.ZeroToOne, new Double3(100, 0));
        Same((planes[0], planes[3], planes[7], planes[19], planes[23]), (1.0, -96.0, 104.0, 0.0, 4.0));
        Same(planes.SequenceEqual(ofFloats), true);
    }

    // IL2CPP refuses any other, and Mono and .NET would not notice.
    static void TestEveryCallbackIsAStaticMethodWithTheAttributeOfIl2cpp(string path)
    {
        Delegate[] entries = typeof(World).Assembly.GetTypes()
            .SelectMany(type => type.GetFields(BindingFlags.Static | BindingFlags.Instance | BindingFlags.NonPublic))
            .Where(field => field.FieldType.Namespace == "Owstream.Native" && field.FieldType.Name.EndsWith("_fn"))
            .Select(field => (Delegate)field.GetValue(null)).ToArray();
        Same(entries.Length > 15, true);
        foreach (Delegate entry in entries)
        {
            CustomAttributeData attribute = entry.Method.GetCustomAttributesData().Single();
            Same((entry.Method.IsStatic, attribute.AttributeType.Name), (true, "MonoPInvokeCallbackAttribute"));
            Same(attribute.ConstructorArguments[0].Value, entry.GetType());
        }
    }

#if NET
    // As Godot loads a game.
    static void LoadFromMemory(string folder)
    {
        foreach (bool isTold in new[] { false, true })
        {
            var image = new System.IO.MemoryStream(System.IO.File.ReadAllBytes(typeof(World).Assembly.Location));
            Type library = new System.Runtime.Loader.AssemblyLoadContext(null).LoadFromStream(image)
                .GetType(typeof(OwstreamLibrary).FullName);
            try
            {
                if (isTold) library.GetMethod("LoadFrom").Invoke(null, new object[] { new[] { "nowhere", folder } });
                Console.WriteLine(library.GetProperty("Version").GetValue(null));
            }
            catch (TargetInvocationException thrown) { Console.WriteLine(thrown.InnerException.GetType().Name); }
        }
    }
#else
    static void LoadFromMemory(string folder) => Console.WriteLine(OwstreamLibrary.Version);
#endif
}
