using System;
using Owstream.Native;

namespace Owstream
{
    /// <summary>
    /// Looks into a save and looks after it, with no world and no pack. Each call blocks until it is done. One that
    /// changes the save does so whole or not at all, and throws with Status.Locked while a world has it open.
    /// </summary>
    public static unsafe class SaveFile
    {
        public static SaveReport Info(string save) => Run(Ows.OWS_SAVE_TASK_INFO, save);

        /// <summary>Reads all of it, and names the Damage. It throws if the save cannot be read at all.</summary>
        public static SaveReport Verify(string save, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_VERIFY, save, onProgress);

        /// <summary>Writes all that is sound to the new save `output`, and names the rest as Damage.</summary>
        public static SaveReport Repair(
            string save, string output, bool dryRun = false, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_REPAIR, save, onProgress, dryRun, output: output);

        /// <summary>Replaces the save `output` with one frame of this one. Either may be a postgresql:// URL.</summary>
        public static SaveReport Copy(
            string save, string output, bool dryRun = false, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_COPY, save, onProgress, dryRun, output: output);

        /// <summary>Rewrites it in the newest format, with no free space.</summary>
        public static SaveReport Compact(string save, bool dryRun = false, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_COMPACT, save, onProgress, dryRun);

        /// <summary>Forgets the chosen cells, so that the packs and the generators show there again.</summary>
        public static SaveReport Revert(
            string save, CellChoice cells, bool dryRun = false, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_REVERT, save, onProgress, dryRun, cells);

        /// <summary>Makes the chosen cells, and the entities that lie or lay there, as they are in `backup`.</summary>
        public static SaveReport Restore(
            string save, string backup, CellChoice cells, bool dryRun = false, Action<long, long> onProgress = null) =>
            Run(Ows.OWS_SAVE_TASK_RESTORE, save, onProgress, dryRun, cells, backup: backup);

        static SaveReport Run(
            uint kind, string save, Action<long, long> onProgress = null, bool dryRun = false,
            CellChoice cells = default, string output = null, string backup = null)
        {
            var relay = new ProgressRelay(onProgress);
            using (var scratch = Scratch.Begin())
            {
                const double Far = double.PositiveInfinity;
                Double3* box = stackalloc Double3[2];
                box[0] = cells.Min ?? new Double3(-Far, -Far, -Far);
                box[1] = cells.Max ?? new Double3(Far, Far, Far);
                var task = new ows_save_task
                {
                    struct_size = (uint)sizeof(ows_save_task),
                    kind = kind,
                    save = scratch.Text(save),
                    output = scratch.Text(output),
                    backup = scratch.Text(backup),
                    space = scratch.Text(cells.Space),
                    layer = scratch.Text(cells.Layer),
                    box = cells.Min.HasValue || cells.Max.HasValue ? (double*)box : null,
                    // In C, 0 would set no condition.
                    before_s = cells.BeforeS == 0 ? Ows.OWS_NONE : cells.BeforeS ?? 0,
                    flags = dryRun ? (uint)Ows.OWS_SAVE_TASK_DRY_RUN : 0,
                    on_damage = relay.OnSaveDamage,
                    on_progress = relay.OnProgress,
                    user = relay.User,
                };
                var raw = new ows_save_report { struct_size = (uint)sizeof(ows_save_report) };
                ows_error error;
                int status = Ows.ows_save_run(&task, &raw, &error);
                bool foundDamage = kind == Ows.OWS_SAVE_TASK_VERIFY && raw.damaged > 0;
                relay.Ok(foundDamage ? Ows.OWS_OK : status, &error);
                return new SaveReport(&raw, relay.SaveDamage.ToArray());
            }
        }
    }

    /// <summary>The cells that meet all of these conditions. Null sets none.</summary>
    public struct CellChoice
    {
        public string Space, Layer;
        /// <summary>The corners of a box, in world units. Cells that overlap it are chosen.</summary>
        public Double3? Min, Max;
        /// <summary>For a revert: cells that were last written before this time, in seconds since 1970 (UTC).</summary>
        public long? BeforeS;
    }

    /// <summary>One damaged thing in a save, as ows_save_damage.</summary>
    public struct SaveDamage
    {
        public DamageKind Kind;
        /// <summary>The cell of a chunk or an entity.</summary>
        public int X, Y, Z, Lod;
        public string Space, Layer;
        public ulong Entity;
        public string Record;
        /// <summary>A sentence that names the file, the thing and the cause.</summary>
        public string Message;

        internal unsafe SaveDamage(ows_save_damage* raw)
        {
            Kind = (DamageKind)raw->kind;
            X = raw->cell[0];
            Y = raw->cell[1];
            Z = raw->cell[2];
            Lod = (int)raw->lod;
            Space = Utf8.Read(raw->space);
            Layer = Utf8.Read(raw->layer);
            Entity = raw->entity;
            Record = Utf8.Read(raw->record);
            Message = Utf8.Read(raw->message);
        }
    }

    /// <summary>As ows_save_report: the save as the call leaves it, or for a repair the new one.</summary>
    public struct SaveReport
    {
        public string World;
        public int Format;
        public long Frame, WrittenS, FileBytes, FreeBytes;
        public long Chunks, Entities, Records, Damaged, ChangedChunks, ChangedEntities;
        public SaveDamage[] Damage;

        internal unsafe SaveReport(ows_save_report* raw, SaveDamage[] damage)
        {
            Damage = damage;
            World = Utf8.Read(raw->world);
            Format = (int)raw->format;
            Frame = (long)raw->frame;
            WrittenS = raw->written_s;
            FileBytes = (long)raw->file_bytes;
            FreeBytes = (long)raw->free_bytes;
            Chunks = (long)raw->chunks;
            Entities = (long)raw->entities;
            Records = (long)raw->records;
            Damaged = (long)raw->damaged;
            ChangedChunks = (long)raw->changed_chunks;
            ChangedEntities = (long)raw->changed_entities;
        }
    }
}
