using System;
using System.Collections.Generic;
using System.Linq;
using Owstream;

static partial class Cases
{
    static void TestLookingInside(string path)
    {
        using (World world = Open(path))
        {
            Observer player = world.AddObserver(new ObserverOptions
            {
                Position = new Double3(5, 5), Radius = 12, RequiredRadius = 1, Name = "héros",
                Layers = new[] { new LayerRadius { Layer = 1, Skip = true } },
            });
            Same((player.Name, world.PhaseTimes.UpdateS), ("héros", 0.0));
            Same(world.ListCells(new CellQuery { Observer = player.Id, Missing = true }, new CellEntry[0]), 9);
            var held = new Dictionary<ChunkKey, long>();
            Settle(world, next => held.Add(next.Key, next.Size));

            var observers = new ObserverEntry[2];
            Same((world.ListObservers(observers), world.ListObservers(new ObserverEntry[0])), (1, 1));
            Same(observers[0], new ObserverEntry
            {
                Id = player.Id, Name = "héros", Position = new Double3(5, 5), Readiness = Readiness.Ready,
                RequiredCells = 1, WantedCells = 9, UsableChunks = 9, UsableBytes = held.Values.Sum(),
            });
            LayerStats stats = world.GetLayerStats(0);
            Same((stats.Loads, stats.ResidentBytes, stats.GetPoolBytes(0)), (9L, held.Values.Sum(), 0L));
            var cells = new CellEntry[9];
            Same(world.ListCells(new CellQuery(), cells), 9);
            foreach (CellEntry cell in cells) Same((cell.State, (long)cell.Size), (ChunkState.Resident, held[cell.Key]));
            Same((world.ListCells(new CellQuery { Required = true }, cells), cells[0].Key), (1, new ChunkKey(0, 0)));
            Same(world.ListCells(new CellQuery { Min = new ChunkKey(0, 0), Max = new ChunkKey(5, 0) }, cells), 2);
            Same(world.PhaseTimes.UpdateS > 0, true);
        }
    }

    static void TestTheLogAndTheZones(string path)
    {
        var lines = new List<(LogLevel Level, string Text)>();
        var begun = new List<string>();
        var ended = new List<string>();
        var options = new WorldOptions
        {
            Path = path,
            OnLog = (level, text) => lines.Add((level, text)),
            OnZoneBegin = name => { lock (begun) begun.Add(name); },
            OnZoneEnd = name => { lock (ended) ended.Add(name); },
        };
        using (var world = new World(options))
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            world.AddObserver(new Double3(5, 5), 50).Wait(null);
        }
        Same((lines.Count, lines[0].Level, lines[0].Text.Contains("île.ows")), (2, LogLevel.Info, true));
        Same(begun.OrderBy(name => name).SequenceEqual(ended.OrderBy(name => name)), true);
        Same(begun.Contains("owstream decode") && begun.Contains("ows_observer_wait"), true);
        options.OnZoneEnd = null;
        Refused(Status.Argument, () => new World(options));
    }
}
