using System;
using System.Collections.Generic;
using System.Linq;
using Owstream;

static partial class Cases
{
    static void TestAServerAndItsClient(string path)
    {
        using (World server = Open(path))
        using (var client = new World(new WorldOptions()))
        {
            int mobs = server.AddEntityLayer("mobs", new Double3(10, 10));
            Observer player = server.AddObserver(new Double3(5, 5), 1);
            player.Wait(null);
            Refused(Status.State, () => player.Poll(1000));
            player.Subscribe(new[] { 0, mobs });
            Packet first = player.Poll(1000);
            client.Receive(first.Data);
            Observer camera = client.AddObserver(new Double3(5, 5), 1);
            var changes = new List<PacketChange>();
            var moves = new List<EntityMove>();
            var moved = new List<Double3>();
            Action catchUp = () =>
            {
                for (bool hasMore = true; hasMore;)
                {
                    Settle(server, next => { });
                    Packet packet = player.Poll(1000);
                    changes.AddRange(packet.Changes.ToArray());
                    moves.AddRange(packet.Moves.ToArray());
                    client.Receive(packet.Data);
                    hasMore = packet.HasMore;
                }
                camera.Wait(next =>
                {
                    if (next.Kind == EventKind.EntitiesMove) moved.Add(next.Entities[0].Position);
                });
            };
            ulong cow = server.Entities.Spawn(mobs, new EntityDesc { Position = new Double3(1, 2) });
            catchUp();
            Same(changes.Count, 3);
            Same(changes.Single(change => change.Entity == cow).Kind, ChangeKind.EntityEnter);
            Same(changes.Single(change => change.Traits == ChangeTraits.Absent).Key, new ChunkKey(0, 0, 0, mobs));
            server.Entities.Move(cow, new Double3(3, 4));
            catchUp();
            Same((moves.Single().Entity, moves[0].Position), (cow, new Double3(3, 4)));
            Same(moved.Single(), new Double3(3, 4));

            var seeing = new ulong[2];
            Same((server.ListObservers(new ChunkKey(0, 0), seeing), seeing[0]), (1, player.Id));
            Throws<InvalidOperationException>(() => first.Data.ToArray());
            Refused(Status.Corrupt, () => client.Receive(new byte[20]));
            player.Unsubscribe();
            Refused(Status.State, () => player.Poll(1000));
        }
    }

    static void TestLeasesAndACopyOfTheSave(string path)
    {
        string save = path + ".zones.save", copy = path + ".copy.save";
        var options = new WorldOptions { Save = save, Workers = 0, ZoneSize = new Double3(20, 20), ServerName = "west" };
        options.LeaseS = 5;
        using (var world = new World(options))
        {
            int mobs = world.AddEntityLayer("mobs", new Double3(10, 10));
            var begun = new List<string>();
            var foreign = new List<bool>();
            Action<WorldEvent> note = next =>
            {
                if (next.Kind == EventKind.LeaseBegin) begun.Add($"{next.Key.X}{next.Text}");
                if (next.Kind == EventKind.EntitiesAppear) foreign.Add(next.Entities[0].IsForeign);
            };
            Refused(Status.Locked, () => world.WriteRecord("guild", Bytes("early")));
            world.SetLease("guild", Wish.Pin);
            world.SetLease(new ChunkKey(1, 0), Wish.Refuse);
            world.AddObserver(new Double3(20, 5), 1).Wait(note);
            Same(string.Join(" ", begun.OrderBy(text => text)), "0 0guild");
            Same((world.GetLeaseInfo("guild").State, world.GetLeaseInfo("guild").Holder), (LeaseState.Held, "west"));
            Same(world.GetLeaseInfo(new ChunkKey(1, 0)).State, LeaseState.Free);
            world.WriteRecord("guild", Bytes("founded"));
            world.Entities.Spawn(mobs, new EntityDesc { Position = new Double3(25, 5) });
            Settle(world, note);
            Same(foreign.Single(), true);
        }
        Same((int)SaveFile.Copy(save, copy).Entities, 1);
        using (World world = Open(null, copy)) Same(Text(world.ReadRecord("guild")), "founded");
    }
}
