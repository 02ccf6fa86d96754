// Adds to a table of names, and walks it.
#include "registry/table.h"

enum { FIRST_CAPACITY = 16 };

static void place(opr_slots *slots, opr_entry *entry) {
    size_t at = entry->hash;
    while (atomic_load_explicit(&slots->entries[at & slots->mask], memory_order_relaxed))
        at++;
    atomic_store_explicit(&slots->entries[at & slots->mask], entry, memory_order_release);
}

static bool resize(opr_table *table, opr_arena *arena, size_t capacity) {
    opr_slots *slots = opr_arena_array(arena, 1, sizeof *slots + capacity * sizeof(opr_entry *));
    if (!slots)
        return false;
    slots->mask = capacity - 1;
    for (size_t i = 0, position = 0; i < table->count; i++)
        place(slots, opr_table_next(table, &position));
    atomic_store_explicit(&table->slots, slots, memory_order_release);
    return true;
}

bool opr_table_init(opr_table *table, opr_arena *arena) {
    return resize(table, arena, FIRST_CAPACITY);
}

bool opr_table_add(opr_table *table, opr_arena *arena, opr_entry *entry) {
    size_t capacity = table->slots->mask + 1;
    if (2 * (table->count + 1) > capacity && !resize(table, arena, 4 * capacity))
        return false;
    entry->hash = opr_hash(entry->name);
    place(table->slots, entry);
    table->count++;
    return true;
}

opr_entry *opr_table_next(const opr_table *table, size_t *position) {
    const opr_slots *slots = atomic_load_explicit(&table->slots, memory_order_acquire);
    opr_entry *entry = NULL;
    while (!entry && *position <= slots->mask)
        entry = atomic_load_explicit(&slots->entries[(*position)++], memory_order_acquire);
    return entry;
}
