using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using Owstream;

// Runs the method that the first argument names, with the second.
static partial class Cases
{
    static void Main(string[] arguments) =>
        typeof(Cases).GetMethod(arguments[0], BindingFlags.Static | BindingFlags.NonPublic)
            .Invoke(null, new object[] { arguments[1] });

    static void Same<T>(T found, T wanted)
    {
        if (!Equals(found, wanted)) throw new Exception($"Found {found}, wanted {wanted}.");
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T thrown) { return thrown; }
        throw new Exception($"There was no {typeof(T).Name}.");
    }

    static void Refused(Status status, Action action) => Same(Throws<OwstreamException>(action).Status, status);
    static byte[] Bytes(string text) => Encoding.UTF8.GetBytes(text);
    static string Text(ReadOnlySpan<byte> bytes) => Encoding.UTF8.GetString(bytes.ToArray());

    // With no threads, no hysteresis and no reading ahead, a world does the same each time.
    static World Open(string path, string save = null, string snapshot = null) => new World(new WorldOptions
    {
        Path = path, Save = save, Snapshot = snapshot,
        Workers = 0, HysteresisCells = 0, HysteresisS = 0, LookaheadS = 0,
    });

    static void Settle(World world, Action<WorldEvent> onEvent)
    {
        for (int frame = 0; frame < 8; ++frame)
        {
            world.Update(0);
            while (world.Poll(out WorldEvent next)) onEvent?.Invoke(next);
        }
    }

    static void Layout(string assembly)
    {
        foreach (Type type in Assembly.LoadFile(assembly).GetTypes().Where(type => type.Namespace == "Owstream.Native"))
        {
            FieldInfo[] fields = type.GetFields();
            foreach (FieldInfo constant in fields.Where(field => field.IsLiteral))
                Console.WriteLine($"{constant.Name} {constant.GetValue(null)}");
            if (!type.IsValueType || type.IsNested || fields.Length == 0) continue;
            Console.WriteLine($"{type.Name} {Marshal.SizeOf(type)}");
            foreach (FieldInfo field in fields)
            {
                int size = field.FieldType.IsPointer ? IntPtr.Size : Marshal.SizeOf(field.FieldType);
                Console.WriteLine($"{type.Name}.{field.Name} {Marshal.OffsetOf(type, field.Name)} {size}");
            }
        }
    }

    static void Walk(string path)
    {
        var held = new Dictionary<ChunkKey, string>();
        Action<WorldEvent> keep = next =>
        {
            if (next.Key.Layer != 0) return;
            if (next.Kind == EventKind.Evict) Same(held.Remove(next.Key), true);
            if (next.Kind != EventKind.Load) return;
            string hex = BitConverter.ToString(next.Data.ToArray()).Replace("-", "").ToLowerInvariant();
            held.Add(next.Key, $"{next.Key.X},{next.Key.Y},{hex}");
        };
        var options = new WorldOptions { Path = path, HysteresisCells = 0, HysteresisS = 0, LookaheadS = 0 };
        options.HttpHeaders = new[] { "X-Player: one" };
        options.HttpCache = Environment.GetEnvironmentVariable("WALK_CACHE");
        var world = new World(options);
        Observer walker = world.AddObserver(new Double3(), 25);
        for (string line; (line = Console.ReadLine()) != null;)
        {
            double[] at = line.Split(' ').Select(word => double.Parse(word, CultureInfo.InvariantCulture)).ToArray();
            walker.Move(new Double3(at[0], at[1]));
            walker.Wait(keep);
            Settle(world, keep);
            Console.WriteLine(string.Join(" ", held.Values));
        }
        world.Close(keep);
        Console.WriteLine(string.Join(" ", held.Values));
    }

    static void Forget(string path)
    {
        // On a thread of its own, so that no stack still points at the world.
        var thread = new System.Threading.Thread(() =>
        {
            var world = new World(new WorldOptions { Path = path, Save = "game.save", CommitIntervalS = 1000 });
            world.AddObserver(new Double3(), 25).Wait(null);
            world.WriteRecord("hero", Bytes("forgotten"));
        });
        thread.Start();
        thread.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        new World(path, "game.save").Abandon(); // The save would be locked if the first were still open.
    }
}
