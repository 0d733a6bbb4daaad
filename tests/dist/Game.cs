// Prints the chunks around the origin, and then how often it has run with this save.
using System;
using System.Text;
using Owstream;

class Game
{
    static void OnEvent(WorldEvent e)
    {
        if (e.Kind == EventKind.Load) Console.WriteLine(Encoding.UTF8.GetString(e.Data.ToArray()));
    }

    static void Main(string[] arguments)
    {
        var world = new World(arguments[0], save: "game.save");
        world.AddObserver(new Double3(0, 0), radius: 100).Wait(OnEvent);
        byte runs = (byte)((world.ReadRecord("runs")?[0] ?? 0) + 1);
        world.WriteRecord("runs", new[] { runs });
        world.Close(e => { });
        Console.WriteLine(runs);
    }
}
