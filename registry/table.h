// A set of named entries that only grows. Readers take no lock; writers hold the registry's.
#ifndef OPREG_REGISTRY_TABLE_H
#define OPREG_REGISTRY_TABLE_H

#include "base/arena.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/// The first member of what a table holds.
typedef struct opr_entry {
    uint64_t hash;
    const char *name;
} opr_entry;

/// Open addressing, at most half full.
typedef struct opr_slots {
    size_t mask;
    _Atomic(opr_entry *) entries[];
} opr_slots;

typedef struct opr_table {
    _Atomic(opr_slots *) slots;
    size_t count;
} opr_table;

static inline uint64_t opr_hash(const char *name) {
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash * 129 + (unsigned char)*name;
    hash *= 0x9e3779b97f4a7c15; // 2^64 over the golden ratio, to spread names that differ in one letter.
    return hash >> 32;
}

static inline opr_entry *opr_table_find(const opr_table *table, const char *name) {
    const opr_slots *slots = atomic_load_explicit(&table->slots, memory_order_acquire);
    uint64_t hash = opr_hash(name);
    for (size_t at = hash;; at++) {
        opr_entry *entry = atomic_load_explicit(&slots->entries[at & slots->mask], memory_order_acquire);
        if (!entry || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry;
    }
}

/// These return false when memory runs out. Outgrown slots stay in `arena`, since a reader may be in them.
bool opr_table_init(opr_table *table, opr_arena *arena);
/// `entry` has its name, which the table does not hold yet.
bool opr_table_add(opr_table *table, opr_arena *arena, opr_entry *entry);

/// The next entry in no particular order, or NULL after the last. Start with `*position` at 0.
opr_entry *opr_table_next(const opr_table *table, size_t *position);

#endif
