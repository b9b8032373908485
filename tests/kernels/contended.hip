// Correct kernels whose results depend on the schedule. Each takes two zeroed buffers.
#include "prelude.h"

KERNEL tickets(u32* state, u32* out) { out[add(state, 1u)] = id(); }

KERNEL uneven_tickets(u32* state, u32* out) { out[id()] = add(state, hash(id()) % 7); }

KERNEL tickets_in_branches(u32* state, u32* out) {
  if (hash(id()) & 16) {
    out[id()] = add(state, 1u);
    out[512 + id()] = 1;
  } else {
    out[1024 + id()] = 3 * add(state, 2u);
  }
}

KERNEL histogram(u32* bins, u32*) {
  SHARED u32 local[16];
  if (item() < 16) local[item()] = 0;
  sync();
  for (u32 i = id(); i < 1000; i += grid()) add(local + hash(i) % 16, 1u);
  sync();
  if (item() < 16) add(bins + item(), local[item()]);
}

KERNEL compaction(u32* state, u32* out) {
  SHARED u32 count, spare, base;
  if (item() == 0) count = spare = 0;
  sync();
  bool keep = hash(id()) % 3;
  u32 slot = keep ? add(&count, 1u) : 0;
  u32 other = add(&spare, 2u);
  sync();
  if (item() == 0) base = add(state, count);
  sync();
  if (keep) out[base + slot] = id() + (other << 16);
}

KERNEL wave_aggregated(u32* state, u32* out) {
  bool keep = hash(id()) & 4;
  u64 mask = ballot(keep);
  u32 base = lane() == 0 ? add(state, (u32)__builtin_popcountll(mask)) : 0;
  base = __builtin_amdgcn_readfirstlane(base);
  if (keep) out[base + __builtin_popcountll(mask & ((1ull << lane()) - 1))] = id();
}

KERNEL work_queue(u32* state, u32* out) {
  for (u32 job; (job = add(state, 1u)) < 700;) out[job] = id() + hash(job);
}

KERNEL multiply_by_cas(u32* state, u32* out) {
  u32 old = __hip_atomic_load(state, RELAXED, AGENT);
  while (!__hip_atomic_compare_exchange_weak(state, &old, old * 3 + id(), RELAXED, RELAXED, AGENT)) {}
  out[id()] = old;
}

KERNEL cas_from_plain_load(u32* state, u32* out) {
  u32 old = *state, assumed;
  do {
    assumed = old;
    old = cas(state, assumed, assumed * 5 + id());
  } while (old != assumed);
  out[id()] = old;
}

KERNEL cas_in_lds(u32*, u32* out) {
  SHARED u32 data[128], cell;
  data[item()] = hash(id());
  if (item() == 0) cell = 1;
  sync();
  u32 mine = data[127 - item()], old = __hip_atomic_load(&cell, RELAXED, GROUP);
  while (!__hip_atomic_compare_exchange_strong(&cell, &old, old * 7 ^ mine, RELAXED, RELAXED, GROUP)) {}
  sync();
  out[id()] = old + cell;
}

KERNEL hash_table(u32* table, u32* out) {
  u32 key = hash(id()) % 200 + 1, slot = key * 7 % 256;
  for (u32 seen; (seen = cas(table + slot, 0u, key)) != 0 && seen != key;) slot = (slot + 1) % 256;
  out[id()] = slot;
}

KERNEL linked_list(u32* head, u32* next) {
  next[id()] = __hip_atomic_exchange(head + id() % 3, id() + 1, RELAXED, AGENT);
}

KERNEL running_maximum(u32* state, u32* out) {
  out[id()] = __hip_atomic_fetch_max(state, hash(id()), RELAXED, AGENT);
  out[512 + id()] = __hip_atomic_fetch_xor((u64*)state + 1, (u64)hash(id()) << 9, RELAXED, AGENT) >> 9;
}

KERNEL bytes(u32* state, u32* out) {
#if __clang_major__ > 15  // which cannot select it
  out[id()] = add((u8*)state + id() % 6, (u8)(id() + 1));
#endif
  out[512 + id()] = cas((u16*)state + 8 + id() % 3, (u16)0, (u16)(id() + 1));
}

KERNEL exact_float_sum(float* state, float* out) { out[id()] = add(state, (float)(id() % 8) / 4); }

KERNEL scattered_float_sum(float* state, float* out) {
  out[id()] = add(state + hash(id()) % 5, 1.0f / (float)(id() + 1));
}

KERNEL double_sum(double* state, double*) { add(state + id() % 2, 1.0 / (id() + 1)); }

KERNEL lock(u32* state, u32* log) {
  if (lane() != 0) return;
  while (cas(state, 0u, 1u, ACQUIRE) != 0) __builtin_amdgcn_s_sleep(1);
  log[state[16]++] = id();
  __hip_atomic_store(state, 0u, RELEASE, AGENT);
}

KERNEL ticket_lock_in_lds(u32*, u32* out) {
  SHARED u32 next, serving, total;
  if (item() == 0) next = serving = total = 0;
  sync();
  if (lane() == 0) {
    u32 ticket = add(&next, 1u);
    while (__hip_atomic_load(&serving, ACQUIRE, GROUP) != ticket) {}
    out[id()] = total = total * 31 + item();
    __hip_atomic_store(&serving, ticket + 1, RELEASE, GROUP);
  }
}

KERNEL last_group_sums(u32* state, u32* out) {
  SHARED bool is_last;
  if (item() == 0) {
    out[group()] = hash(group() + 1);
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
    is_last = add(state, 1u) == grid() / block() - 1;
    if (is_last) __builtin_amdgcn_fence(ACQUIRE, "agent");
  }
  sync();
  if (is_last) out[64 + id()] = out[item() % (grid() / block())];
}

KERNEL chained_scan(u32* flags, u32* out) {
  u32 wave = id() / 64, before = 0;
  if (lane() != 0) return;
  if (wave > 0) {
    while (!__hip_atomic_load(flags + wave - 1, ACQUIRE, AGENT)) {}
    before = out[wave - 1];
  }
  out[wave] = before + hash(wave);
  __hip_atomic_store(flags + wave, 1u, RELEASE, AGENT);
}

KERNEL last_writer_wins(u32* state, u32* out) {
  __hip_atomic_store(state, id(), RELAXED, AGENT);
  out[id()] = __hip_atomic_load(state, RELAXED, AGENT);
}

DEVICE u32 allocated;
KERNEL device_variable(u32*, u32* out) { out[add(&allocated, 2u)] = id(); }
