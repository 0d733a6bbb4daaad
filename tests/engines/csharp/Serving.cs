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
}
