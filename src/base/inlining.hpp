#pragma once

// A chunk's life is some hundred small steps, and a compiler's budget for inlining runs out before it has joined them.
// OWS_FLAT inlines all that a function calls, except what is OWS_APART: the steps that few chunks take.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define OWS_FLAT [[gnu::flatten]]
#define OWS_APART [[gnu::noinline]]
#else
#define OWS_FLAT
#define OWS_APART
#endif
