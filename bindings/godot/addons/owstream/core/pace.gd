extends RefCounted
# Decides how much of the frame budget to spend. Cells come in bursts, and spending all of it on each would make frame
# times uneven. So the share is small, and grows for as long as work is left over.

const LEAST_SHARE := 0.15
const GROWTH := 1.02
const DECAY := 0.85
const FRAMES_PER_CHECK := 12

var _share := 1.0
var _frames_run_out := 0


func allow_usec(budget_ms: float) -> int:
	return int(budget_ms * _share * 1000.0)


func note(ran_out: bool) -> void:
	_share = clampf(_share * (GROWTH if ran_out else DECAY), LEAST_SHARE, 1.0)
	_frames_run_out = _frames_run_out + 1 if ran_out else 0


# While work is left over frame after frame, says now and then that it is worth asking whether an observer is waiting.
func is_strained() -> bool:
	return _share < 1.0 and _frames_run_out % FRAMES_PER_CHECK == FRAMES_PER_CHECK - 1


func spend_all() -> void:
	_share = 1.0
