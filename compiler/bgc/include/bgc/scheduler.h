// The warp scheduler of lowering/threads/resumable.py, which defines the same numbers.
#pragma once

namespace __bgc_scheduler {

enum Pause : unsigned {
  BARRIER, EXIT, GRID_SYNC, POLL, TAKE_TURN, CONVERGE, ACTIVE_MASK, WARP_SYNC, BALLOT, SHUFFLE, MATCH_ANY
};
constexpr unsigned LANES_READY = 1u << 11, VOTES_SHIFT = 16;

__device__ inline unsigned pause_of(unsigned state) { return state & 15u; }
__device__ inline unsigned operand_of(unsigned state) { return state >> 4 & 31u; }
__device__ inline unsigned point_of(unsigned state) { return state >> 9; }

// Those of `lanes` whose word is `wanted`.
__device__ inline unsigned holding(unsigned lanes, unsigned *words, unsigned wanted) {
  unsigned found = 0;
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    unsigned lane = __bgc_ctz(rest) & 31u;
    if (words[lane] == wanted) found |= 1u << lane;
  }
  return found;
}

// Those of `lanes` that are the furthest behind.
__device__ inline unsigned earliest(unsigned lanes, unsigned *states) {
  unsigned found = 0, first = ~0u;
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    unsigned lane = __bgc_ctz(rest) & 31u, point = point_of(states[lane]);
    if (point < first) first = point, found = 0;
    if (point == first) found |= 1u << lane;
  }
  return found;
}

// Those of `lanes` for which every living lane of their mask has come with the same mask.
__device__ inline unsigned complete(unsigned lanes, unsigned *masks, unsigned living) {
  unsigned found = 0;
  for (unsigned rest = lanes; rest != 0;) {
    unsigned mask = masks[__bgc_ctz(rest) & 31u], group = holding(rest, masks, mask);
    if ((mask & living & ~group) == 0) found |= group;
    rest &= ~group;
  }
  return found;
}

}  // namespace __bgc_scheduler

// Sets `ready[warp]` to the lanes that can go on, and gives the warp's part of the round's news.
__device__ inline unsigned __bgc_schedule_warp(unsigned *states, unsigned *masks, unsigned *ready,
                                               unsigned warp, unsigned threads) {
  using namespace __bgc_scheduler;
  states += 32 * warp, masks += 32 * warp;
  unsigned news = 0, living = 0, unblocked = 0, converging = 0, masked = 0;
  for (unsigned lane = 0; lane < __bgc_min(32u, threads - 32 * warp); lane++) {
    unsigned state = states[lane], pause = pause_of(state), bit = 1u << lane;
    news |= 1u << pause;
    if (pause != EXIT) living |= bit;
    if (pause == BARRIER) news += operand_of(state) << VOTES_SHIFT;
    if (pause == POLL || pause == TAKE_TURN) unblocked |= bit;
    if (pause == CONVERGE || pause == ACTIVE_MASK) converging |= bit;
    if (pause >= WARP_SYNC) masked |= bit;
  }
  unsigned lanes = unblocked | complete(masked, masks, living);
  // A lane that polls may be waiting for one that is ahead of it.
  if (news & 1u << POLL) lanes |= converging;
  // The hardware forgives a mask that names lanes which never come.
  if (lanes == 0) lanes = earliest(converging != 0 ? converging : masked, states);
  ready[warp] = lanes;
  return lanes != 0 ? news | LANES_READY : news;
}

// The result of the warp operation from which a thread is ready to go on.
__device__ inline unsigned __bgc_collect(unsigned *states, unsigned *masks, unsigned *values,
                                         unsigned *ready, unsigned thread) {
  using namespace __bgc_scheduler;
  unsigned state = states[thread], pause = pause_of(state);
  unsigned first = thread & ~31u, lanes = ready[thread / 32];
  if (pause == ACTIVE_MASK) return holding(lanes, states + first, state);
  if (pause < BALLOT) return 0;
  lanes &= masks[thread];
  if (pause == SHUFFLE) return lanes >> operand_of(state) & 1u ? values[first + operand_of(state)] : 0u;
  return holding(lanes, values + first, pause == BALLOT ? 1u : values[thread]);
}

// For a block in lockstep: the lanes whose word is `wanted`.
__device__ inline unsigned __bgc_lanes_holding(unsigned *words, unsigned wanted) {
  unsigned found = 0;
  for (unsigned lane = 0; lane < 32; lane++) found |= (unsigned)(words[lane] == wanted) << lane;
  return found;
}
