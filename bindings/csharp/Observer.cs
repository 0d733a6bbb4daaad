using System;
using System.Runtime.InteropServices;
using Owstream.Native;

namespace Owstream
{
    /// <summary>As ows_observer_desc, but a null RequiredRadius is the Radius, and 0 requires nothing.</summary>
    public struct ObserverOptions
    {
        public Double3 Position;
        public double Radius;
        public double? RequiredRadius;
        public bool Box;
        public int Space, Priority, LodCount;
        /// <summary>The layers in which the radii differ.</summary>
        public LayerRadius[] Layers;
    }

    public struct LayerRadius
    {
        public int Layer, LodCount;
        public double Radius;
        public double? RequiredRadius;
        /// <summary>The observer wants nothing of this layer.</summary>
        public bool Skip;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Waypoint
    {
        public Double3 Position;
        /// <summary>When it will be there, on Update's clock. If all are 0, it goes at the speed that it has.</summary>
        public double TimeS;
        public int Space;
        int flags;
        readonly ulong reserved0, reserved1;

        public bool Teleport
        {
            get => flags != 0;
            set => flags = value ? Ows.OWS_WAYPOINT_TELEPORT : 0;
        }
    }

    /// <summary>Something that wants part of the world. Changes take effect in the next Update.</summary>
    public sealed unsafe class Observer
    {
        readonly World world;

        internal Observer(World world, ObserverOptions options)
        {
            this.world = world;
            using (var scratch = Scratch.Begin())
            {
                ows_observer_desc desc = Describe(scratch, options);
                ulong id = 0;
                ows_error error;
                Check.Ok(Ows.ows_observer_add(world.Handle, &desc, &id, &error), &error);
                Id = id;
            }
        }

        public ulong Id { get; }
        public Readiness Readiness => (Readiness)Info.readiness;
        public bool IsReady => Readiness == Readiness.Ready;

        /// <summary>From 0 to 1, for a loading screen.</summary>
        public double Progress => Info.progress;

        public void Move(Double3 to)
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_move(world.Handle, Id, to.X, to.Y, to.Z, &error), &error);
        }

        /// <summary>Puts it in any space, with no motion implied.</summary>
        public void Teleport(Double3 to, int space = 0)
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_teleport(world.Handle, Id, (uint)space, to.X, to.Y, to.Z, &error), &error);
        }

        /// <summary>Replaces its whole description.</summary>
        public void Set(ObserverOptions options)
        {
            using (var scratch = Scratch.Begin())
            {
                ows_observer_desc desc = Describe(scratch, options);
                ows_error error;
                Check.Ok(Ows.ows_observer_set(world.Handle, Id, &desc, &error), &error);
            }
        }

        /// <summary>With null, as at first, the velocity is estimated from the moves.</summary>
        public void SetVelocity(Double3? velocity)
        {
            Double3 value = velocity.GetValueOrDefault();
            ows_error error;
            double* raw = velocity.HasValue ? &value.X : null;
            Check.Ok(Ows.ows_observer_set_velocity(world.Handle, Id, raw, &error), &error);
        }

        /// <summary>Tells the path ahead, in place of any earlier one.</summary>
        public void SetRoute(ReadOnlySpan<Waypoint> route)
        {
            ows_error error;
            uint count = (uint)route.Length;
            fixed (Waypoint* raw = &MemoryMarshal.GetReference(route))
                Check.Ok(Ows.ows_observer_set_route(world.Handle, Id, (ows_waypoint*)raw, count, &error), &error);
        }

        /// <summary>Makes what a camera sees load first: six times a, b, c, d, with normals inwards. Or none.</summary>
        public void SetView(ReadOnlySpan<double> planes)
        {
            if (!planes.IsEmpty) Check.Room(planes.Length, 24, nameof(planes));
            ows_error error;
            fixed (double* raw = &MemoryMarshal.GetReference(planes))
                Check.Ok(Ows.ows_observer_set_view(world.Handle, Id, planes.IsEmpty ? null : raw, &error), &error);
        }

        /// <summary>Updates the world, and gives its events to onEvent, until this observer is ready.</summary>
        public void Wait(Action<WorldEvent> onEvent, double timeoutS = 30) => world.Block(Id, onEvent, timeoutS);

        public void Remove()
        {
            ows_error error;
            Check.Ok(Ows.ows_observer_remove(world.Handle, Id, &error), &error);
        }

        ows_observer_info Info
        {
            get
            {
                var raw = new ows_observer_info { struct_size = (uint)sizeof(ows_observer_info) };
                ows_error error;
                Check.Ok(Ows.ows_observer_get_info(world.Handle, Id, &raw, &error), &error);
                return raw;
            }
        }

        static ows_observer_desc Describe(Scratch scratch, ObserverOptions options)
        {
            int count = options.Layers?.Length ?? 0;
            var desc = new ows_observer_desc
            {
                struct_size = (uint)sizeof(ows_observer_desc),
                space = (uint)options.Space,
                radius = options.Radius,
                required_radius = Check.ZeroAsNone(options.RequiredRadius),
                shape = (uint)(options.Box ? Ows.OWS_SHAPE_BOX : Ows.OWS_SHAPE_SPHERE),
                priority = options.Priority,
                layers = (ows_layer_radius*)scratch.Allocate(checked(count * sizeof(ows_layer_radius))),
                layer_count = (uint)count,
                lod_count = (uint)options.LodCount,
            };
            *(Double3*)desc.position = options.Position;
            for (int i = 0; i < count; ++i)
            {
                LayerRadius layer = options.Layers[i];
                desc.layers[i] = new ows_layer_radius
                {
                    layer = (uint)layer.Layer,
                    flags = layer.Skip ? (uint)Ows.OWS_LAYER_SKIP : 0,
                    radius = layer.Radius,
                    required_radius = Check.ZeroAsNone(layer.RequiredRadius),
                    lod_count = (uint)layer.LodCount,
                };
            }
            return desc;
        }
    }
}
