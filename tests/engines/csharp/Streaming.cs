using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Owstream;
using Owstream.Native;

static partial class Cases
{
    static void TestEveryFunctionIsInTheLibrary(string path) => Marshal.PrelinkAll(typeof(Ows));

    static void SameLayout<A, B>(string pairs)
    {
        Same(Marshal.SizeOf<A>(), Marshal.SizeOf<B>());
        foreach (string[] pair in pairs.Split(' ').Select(names => names.Split('=')))
            Same(Marshal.OffsetOf<A>(pair[0]), Marshal.OffsetOf<B>(pair[1]));
    }

    static void TestValuesThatGoStraightToCHaveItsLayout(string path)
    {
        SameLayout<GridTile, ows_tile>("Id=id Flags=flags OffsetX=offset Flips=flips");
        SameLayout<TileEdit, ows_tile_edit>("X=x Y=y Z=z Kind=kind Tile=tile");
        SameLayout<Waypoint, ows_waypoint>("Position=position TimeS=time_s Space=space flags=flags");
        SameLayout<LayerSwitch, ows_layer_state>("Layer=layer State=state");
    }

    static void TestAWorldDescribesItself(string path)
    {
        using (World world = Open(path))
        {
            LayerInfo ground = world.GetLayer(world.FindLayer("ground"));
            Same((ground.Name, ground.Format, ground.CellSize), ("ground", "noise", new Double3(10, 10)));
            Same((Text(ground.Metadata), Text(world.ReadMetadata()), world.LayerCount), ("\0\u0001", "an island", 2));
            var portal = new Portal { From = new Double3(1, 2), To = new Double3(3, 4) };
            portal.ToSpace = world.FindSpace("cellar");
            Same(world.ReadPortals().Single(), portal);
            world.Release(world.AddPortal(portal));
            Same(world.AddSpace("attic"), 2);
            world.SetBudget(1 << 20);
            Same(world.Stats.BudgetBytes, 1 << 20);
        }
    }

    static void TestTheTotalIsReportedAndCanBeLimited(string path)
    {
        Refused(Status.Argument, () => new World(new WorldOptions { Path = path, TotalLimitBytes = 1 << 20 }));
        using (var world = new World(new WorldOptions { Path = path, TotalLimitBytes = 8 << 20 }))
        {
            world.AddObserver(new ObserverOptions { Radius = 16 }).Wait(null);
            WorldStats stats = world.Stats;
            Same((stats.TotalBytes > stats.UsedBytes, stats.TotalBytes <= 8 << 20), (true, true));
        }
    }

    static void TestAnObserverTakesItsOptions(string path)
    {
        using (World world = Open(path))
        {
            var skip = new[] { new LayerRadius { Layer = world.FindLayer("things"), Skip = true } };
            var options = new ObserverOptions { Position = new Double3(5, 5), Radius = 16, Box = true, Layers = skip };
            Observer camera = world.AddObserver(options);
            Same((camera.Readiness, camera.Progress), (Readiness.Pending, 0.0));
            camera.Wait(null);
            Same((camera.IsReady, camera.Progress, world.Stats.Loads), (true, 1.0, 25L));
            Same(world.Explain(new ChunkKey(2, 2)).State, ChunkState.Resident);

            options.Position = new Double3(105, 5);
            options.RequiredRadius = 0;
            camera.Set(options);
            Same(camera.IsReady, true);
            camera.SetVelocity(new Double3(1, 0));
            camera.SetVelocity(null);
            camera.SetRoute(new[] { new Waypoint(), new Waypoint { Position = new Double3(9, 9), Teleport = true } });
            camera.SetView(Enumerable.Repeat(1.0, 24).ToArray());
            camera.SetView(null);
            camera.Teleport(new Double3(), world.FindSpace("cellar"));
            Settle(world, null);
            Same(world.Stats.ResidentChunks, 0);
            camera.Remove();
            Refused(Status.StaleHandle, () => camera.Move(new Double3()));
        }
    }

    static void TestAssetsComeFirstAndMayBeDropped(string path)
    {
        using (World world = Open(path))
        {
            var heard = new List<string>();
            world.AddObserver(new Double3(5, 5), 1).Wait(next =>
            {
                if (next.Kind == EventKind.EntitiesAppear) heard.Add(next.Entities[0].Type);
                if (next.Kind != EventKind.AssetLoad) return;
                heard.Add($"{next.Text}={Text(next.Data)}");
                world.SetCost(next.Key, 500, dropBytes: true);
                Throws<InvalidOperationException>(() => Text(next.Data));
            });
            Same((string.Join(" ", heard), world.Stats.HostBytes), ("écorce=pixels oak=triangles chêne", 1000L));

            ulong music = world.AcquireAsset("music");
            Settle(world, null);
            Same(Text(world.GetBytes(world.FindAsset("music"))), "notes");
            world.Release(music);
            Refused(Status.StaleHandle, () => world.Release(music));
        }
    }

    static void TestTheOriginFollows(string path)
    {
        using (World world = Open(path))
        {
            Observer player = world.AddObserver(new Double3(1e9 + 1.25, -42), 5);
            world.FollowWithOrigin(player);
            var shifts = new List<Double3>();
            Settle(world, next => shifts.Add(next.Shift));
            Same((shifts.Single(), world.Origin), (new Double3(1e9, -40), new Double3(1e9, -40)));
            Same(world.ToLocal(new Double3(1e9 + 1.25, -42, 3)), new Float3(1.25f, -2, 3));

            Double3[] places = { new Double3(1e9, 0), new Double3(1e9 + 0.5, 1) }, back = new Double3[2];
            var local = new Float3[2];
            world.ToLocal(places, local);
            world.ToWorld(local, back);
            Same((local[1], back.SequenceEqual(places)), (new Float3(0.5f, 41), true));
            Throws<ArgumentException>(() => world.ToLocal(places, new Float3[1]));
        }
    }

    static void TestQueriesFindWhatIsInAVolume(string path)
    {
        using (World world = Open(path))
        {
            world.AddObserver(new Double3(), 40).Wait(null);
            var keys = new ChunkKey[2];
            WorldQuery row = WorldQuery.Box(new Double3(-12, 1), new Double3(9, 2));
            row.Layers = new[] { 0 };
            row.Order = QueryOrder.NearFirst;
            Same((world.QueryChunks(row, keys), keys[0], keys[1]), (3, new ChunkKey(-1, 0), new ChunkKey(0, 0)));

            var ids = new ulong[1];
            Same((world.QueryEntities(WorldQuery.Sphere(new Double3(5, 8), 2), ids), ids[0]), (1, (1UL << 62) - 1));
            Same(world.QueryEntities(WorldQuery.Sphere(new Double3(5, 8), 1), ids), 0);
            double[] planes = { 1, 0, 0, -1, -1, 0, 0, 19, 0, 1, 0, -1, 0, -1, 0, 9, 0, 0, 1, 1, 0, 0, -1, 1 };
            Same(world.QueryChunks(WorldQuery.Frustum(planes), null), 3); // Two of the ground, and the oak's.
        }
    }

    static void TestMistakesThrow(string path)
    {
        OwstreamException missing = Throws<OwstreamException>(() => new World("nulle-part-é.ows"));
        Same((missing.Status, missing.Message.Contains("nulle-part-é.ows")), (Status.Absent, true));
        Throws<ArgumentException>(() => new World(path + "\0.old"));
        Throws<OverflowException>(() => new ChunkKey(0, 0, layer: 256));

        World world = Open(path);
        Refused(Status.Argument, () => world.AddObserver(new Double3(double.NaN, 0), 5));
        Observer player = world.AddObserver(new Double3(5, 5), 10);
        var kept = new List<WorldEvent>();
        Throws<FormatException>(() => player.Wait(next => throw new FormatException()));
        player.Wait(kept.Add);
        world.Update(0);
        Throws<InvalidOperationException>(() => Text(kept[0].Data));
        Throws<InvalidOperationException>(() => Console.Write(kept[0].Text));
        Throws<ArgumentException>(() => player.SetView(new double[23]));

        Same(world.Entities.TryFind((1UL << 62) - 1, out Entity oak), true);
        world.Dispose();
        world.Dispose();
        Throws<InvalidOperationException>(() => Text(oak.Data));
        Throws<ObjectDisposedException>(() => player.Move(new Double3()));
        Throws<ObjectDisposedException>(() => world.Update(1));
    }

    static void TestAFrameAllocatesNothing(string path)
    {
        using (World world = Open(path, "game.save"))
        {
            TileGrid floor = world.AddTileLayer("floor", new Double3(1, 1), 8, 8);
            Observer player = world.AddObserver(new Double3(), 30);
            world.FollowWithOrigin(player);
            player.Wait(null);
            int things = world.FindLayer("things"), loads = 0, entities = 0, assets = 0;
            var spark = new EntityDesc { Type = "spark", Assets = new[] { "oak" }, Data = new byte[8] };
            var (hero, plane, batch, seen) = (new byte[16], new int[64], new WriteBatch(), new ChunkKey[9]);

            long before = 0;
            for (int frame = 0; frame < 600; ++frame)
            {
                // The first lap meets each method and each name for the first time.
                if (frame == 200) (before, loads, entities, assets) = (GC.GetAllocatedBytesForCurrentThread(), 0, 0, 0);
                spark.Position = new Double3(1.5 * Math.Abs(frame % 200 - 100), 0);
                player.Move(spark.Position);
                world.Update(frame / 60.0);
                while (world.Poll(out WorldEvent next))
                {
                    if (next.Kind == EventKind.Load && next.Data.Length == 100) ++loads;
                    if (next.Kind == EventKind.AssetLoad && next.Text == "oak") ++assets;
                    foreach (Entity entity in next.Entities) entities += entity.Type == "chêne" ? 1 : 0;
                }
                foreach (Entity entity in world.Entities)
                    world.Entities.Move(entity.Id, world.ToWorld(world.ToLocal(entity.Position)));
                world.Entities.Destroy(world.Entities.Spawn(things, spark));
                world.WriteRecord("hero", hero);
                batch.WriteRecord("bag", hero);
                world.Write(batch);
                if (player.IsReady && world.Stats.Loads > 0)
                    floor.Set((int)spark.Position.X, 0, 0, new GridTile(frame));
                world.QueryChunks(WorldQuery.Sphere(spark.Position, 9), seen);
                floor.Copy(new TileBox((int)spark.Position.X, 0, 8, 8), plane);
            }
            Same(GC.GetAllocatedBytesForCurrentThread() - before, 0);
            Same((loads > 100, entities > 0, assets > 0, world.ReadRecord("hero").Length), (true, true, true, 16));
            Same(GC.GetAllocatedBytesForCurrentThread() > before, true);
        }
    }
}
