class_name OwsJobs
extends RefCounted
## Work that starts on the [WorkerThreadPool], and ends on the main thread within the world's frame budget.

## A deadline that never comes, for when the game is waiting.
const NO_DEADLINE := 1 << 62
# Each kind of work gets a turn after this many frames, even if others have used up all of them.
const _MOST_FRAMES_SKIPPED := 2


## One piece of work.
class Job:
	extends RefCounted

	var _work: Callable
	var _finish: Callable
	var _task := -1
	var _cancelled := false

	## Skips whichever of its two parts have not started.
	func cancel() -> void:
		_cancelled = true
		_finish = Callable()

	func _run() -> void:
		if not _cancelled:
			_work.call()


var _jobs: Array[Job] = []
# Waking a worker takes time, so jobs that come with a burst of events wait for the paced part of a frame.
var _holding := false
var _held: Array[Job] = []
var _frames_skipped := 0
var _headless := DisplayServer.get_name() == "headless"
var _cores := OS.get_processor_count()


## Runs [param work] on a worker, and then [param finish] on the main thread. Either may be an empty [Callable].
func add(work: Callable, finish: Callable) -> Job:
	var job := Job.new()
	job._finish = finish
	if work.is_valid():
		job._work = work
	_held.append(job)
	if not _holding:
		_start_held()
	return job


## As [method add], for work that makes meshes, materials or textures. The stand-in for a renderer that Godot uses under
## [code]--headless[/code] is not safe on several threads, so there the work runs on the main thread too.
func add_for_renderer(work: Callable, finish: Callable) -> Job:
	if not _headless or not work.is_valid():
		return add(work, finish)
	return add(Callable(), func() -> void:
		work.call()
		finish.call())


## Returns how many jobs have not finished.
func size() -> int:
	return _jobs.size() + _held.size()


# Finishes jobs whose work is done until the deadline, and at least one in every few frames.
func _step(deadline_usec: int) -> void:
	if _frames_skipped < _MOST_FRAMES_SKIPPED and Time.get_ticks_usec() >= deadline_usec:
		_frames_skipped += 1
		return
	_frames_skipped = 0
	_start_held()
	var index := 0
	var running := 0
	# Workers take jobs in order, so none is done that lies far behind those that they are on.
	while index < _jobs.size() and running <= _cores:
		var job := _jobs[index]
		if job._task >= 0 and not WorkerThreadPool.is_task_completed(job._task):
			index += 1
			running += 1
			continue
		_jobs.remove_at(index)
		if job._task >= 0:
			WorkerThreadPool.wait_for_task_completion(job._task)
		var finish := job._finish
		# The callables often hold whatever holds the job.
		job._work = Callable()
		job._finish = Callable()
		if finish.is_valid():
			finish.call()
		if Time.get_ticks_usec() >= deadline_usec:
			return


func _start_held() -> void:
	for job in _held:
		if job._work.is_valid():
			job._task = WorkerThreadPool.add_task(job._run, false, "owstream")
	_jobs.append_array(_held)
	_held.clear()


# Runs everything that is left.
func _drain() -> void:
	_step(NO_DEADLINE)
	while size() > 0:
		_pause()
		_step(NO_DEADLINE)


# Lets the workers get on. One may be waiting for an answer from the renderer, which runs on this thread.
static func _pause() -> void:
	RenderingServer.force_sync()
	OS.delay_usec(200)
