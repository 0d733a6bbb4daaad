# The suite in this folder compares several builds, so `tools/dev cross` runs it.
executable('traveller', 'traveller.c', dependencies: owstream_dep, link_args: windows and cpp.get_id() == 'gcc' ? ['-municode'] : [])
