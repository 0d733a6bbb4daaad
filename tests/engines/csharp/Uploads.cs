using System;
using System.Collections.Generic;
using System.Linq;
using Owstream;

static partial class Cases
{
    static void TestAWaitLetsTheGameUpload(string path)
    {
        using (World world = Open(path))
        {
            world.SetRules(0, uploads: true);
            world.SetRules(World.AssetLayer, uploads: true);
            var waiting = new List<(ulong Urgency, ChunkKey Key)>();
            int shown = 0;
            Action<WorldEvent> hear = next =>
            {
                if (next.Kind == EventKind.AssetLoad || (next.Kind == EventKind.Load && next.Key.Layer == 0))
                    waiting.Add((next.Urgency, next.Key));
                if (next.Kind == EventKind.Show) ++shown;
            };
            Observer player = world.AddObserver(new Double3(5, 5), 12);
            Refused(Status.State, () => player.Wait(hear));
            Refused(Status.Timeout, () => player.Wait(hear, () => { }, 0.01));
            Settle(world, hear);
            Same(waiting.Where(it => it.Key.Layer == 0).OrderBy(it => it.Urgency).First().Key, new ChunkKey(0, 0));
            Same(world.Explain(new ChunkKey(0, 0)).Urgency < world.Explain(new ChunkKey(1, 1)).Urgency, true);
            Same((world.Explain(new ChunkKey(0, 0)).State, shown), (ChunkState.Uploading, 0));
            WorldQuery near = WorldQuery.Sphere(new Double3(5, 5), 1);
            near.Layers = new[] { 0 };
            Same(world.QueryChunks(near, new ChunkKey[0]), 0);
            near.HiddenToo = true;
            Same(world.QueryChunks(near, new ChunkKey[0]), 1);
            player.Wait(hear, () =>
            {
                world.SetUsable(waiting[0].Key);
                waiting.RemoveAt(0);
            });
            Same(shown, 9);
        }
    }

    static void TestPoolsAndRequests(string path)
    {
        using (World world = Open(path))
        {
            int video = world.SetPool("video", 100);
            ulong request = world.RequestAsset("music", priority: 5);
            Settle(world, null);
            ChunkKey music = world.FindAsset("music");
            Same((world.TrySetPoolCost(music, video, 60), world.GetPoolCost(music, video)), (true, 60L));
            var wanted = new PoolInfo { Name = "video", BudgetBytes = 100, UsedBytes = 60, PeakBytes = 60 };
            Same((world.GetPool(video), world.PoolCount), (wanted, 1));
            Same(world.TrySetPoolCost(music, video, 101), false);
            world.Release(request);
            Refused(Status.Argument, () => world.RequestAsset("music", 101));
        }
    }

    static void TestWindowsHaveShapesAndLargeEntitiesADistance(string path)
    {
        using (World world = Open(path))
        {
            int towers = world.AddEntityLayer("towers", new Double3(10, 10), byBounds: true);
            var tower = new EntityDesc { Position = new Double3(900, 0), Distance = 1000 };
            ulong id = world.Entities.Spawn(towers, tower);
            var flat = new WindowShape { AxisRadii = new Double3(20, 1), LodRadii = new[] { 50.0 }, Height = true };
            var layers = new[] { new LayerRadius { Radius = 10, Priority = 5 }, new LayerRadius { Layer = towers } };
            Observer plane = world.AddObserver(new ObserverOptions
            {
                Position = new Double3(5, 5), Radius = 99, ListedOnly = true, Layers = layers, Shapes = new[] { flat },
            });
            var held = new SortedSet<string>();
            Action<WorldEvent> hear = next =>
            {
                string name = $"{next.Key.X},{next.Key.Y}";
                if (next.Kind == EventKind.Load && next.Key.Layer != towers) held.Add(name);
                if (next.Kind == EventKind.Evict && next.Key.Layer != towers) held.Remove(name);
            };
            plane.Wait(hear);
            Same(held.SetEquals("-2,0 -1,0 0,0 1,0 2,0".Split(' ')), true);
            Same((world.Entities.TryFind(id, out Entity found), found.ReadDesc().Distance), (true, 1000f));
            Same(world.GetLayer(towers).ByBounds, true);
            plane.Move(new Double3(5, 5, 11));
            Settle(world, hear);
            Same(held.Count, 0);
        }
    }

    static void TestAWaitDeliversASwitchWhole(string path)
    {
        using (World world = Open(path))
        {
            int far = world.AddLayer("far", new Double3(20, 20));
            world.SetRules(far, standsFor: new[] { 0 });
            Observer player = world.AddObserver(new Double3(5, 5), 1);
            player.Wait(null);
            ulong ticket = world.SwitchLayers(new LayerSwitch(far, LayerState.Preloaded));
            var heard = new List<(EventKind, ulong)>();
            player.Wait(next => heard.Add((next.Kind, next.Handle)));
            Same(heard.Count(it => it.Item1 == EventKind.Hide), 4);
            Same((heard.Contains((EventKind.Switched, ticket)), world.GetLayer(0).State), (true, LayerState.Preloaded));
        }
    }
}
