// The scratchpad example: the rules that its simulator enforces, and its kernels on views at every alignment.
#include "../../examples/scratchpad/machine.c" // NOLINT(bugprone-suspicious-include)

#include "devices/fixtures.h"

static alignas(QUADWORD) float memory[2 * DMA_MOST_BYTES];

static const char *run_once(core_program *program, address argument, uint64_t *mail) {
    machine *it = machine_start();
    ck_assert_ptr_nonnull(it);
    const char *fault = machine_run(it, program, argument, mail);
    machine_stop(it);
    return fault;
}

static const struct {
    int64_t local, far, bytes;
    int tag;
    const char *fault;
} transfers[] = {
    {0, 0, DMA_MOST_BYTES, DMA_TAGS - 1, NULL},
    {STORE_BYTES - 16, 32, 16, 0, NULL},
    {28, 12, 4, 0, NULL},
    {0, 0, DMA_MOST_BYTES + 16, 0, "a transfer has an illegal size"},
    {0, 0, 12, 0, "a transfer has an illegal size"},
    {0, 0, 0, 0, "a transfer has an illegal size"},
    {8, 8, 16, 0, "a transfer is misaligned"},
    {2, 2, 4, 0, "a transfer is misaligned"},
    {4, 8, 4, 0, "a transfer is misaligned"},
    {STORE_BYTES - 16, 0, 32, 0, "a transfer leaves the local store"},
    {-16, 0, 16, 0, "a transfer leaves the local store"},
    {0, 0, 16, DMA_TAGS, "there is no such tag"},
    {0, 0, 16, -1, "there is no such tag"},
};

static void try_transfer(core *self, address argument) {
    const address i = argument / 2;
    if (core_number(self) != 1)
        return;
    (argument % 2 ? dma_put : dma_get)(self, (char *)core_store(self) + transfers[i].local,
                                       (uintptr_t)memory + (address)transfers[i].far, transfers[i].bytes,
                                       transfers[i].tag);
    dma_wait(self, transfers[i].tag);
}

START_TEST(only_a_legal_transfer_is_taken) {
    ck_assert_pstr_eq(run_once(try_transfer, (address)_i, NULL), transfers[_i / 2].fault);
}

/// Core 0 mails what it sees before any wait, core 1 after a wait for another tag, and the rest after the
/// right one.
static void read_early(core *self, address argument) {
    dma_get(self, core_store(self), argument, sizeof(uint64_t), 5);
    if (core_number(self) > 0)
        dma_wait(self, core_number(self) == 1 ? 4 : 5);
    mailbox_write(self, *(uint64_t *)core_store(self));
    dma_wait(self, 5);
}

START_TEST(a_get_arrives_only_when_its_tag_is_waited_for) {
    alignas(QUADWORD) const uint64_t word = 42;
    uint64_t mail[CORES] = {0};
    ck_assert_pstr_eq(run_once(read_early, (uintptr_t)&word, mail), NULL);
    ck_assert(mail[0] != word && mail[1] != word && mail[2] == word && mail[3] == word);
}

static void write_early(core *self, address argument) {
    float *local = core_store(self);
    *local = 1;
    dma_put(self, local, argument + (address)core_number(self) * QUADWORD, sizeof *local, 0);
    *local = 2;
    dma_wait(self, 0);
}

START_TEST(a_put_leaves_only_when_it_is_waited_for) {
    ck_assert_pstr_eq(run_once(write_early, (uintptr_t)memory, NULL), NULL);
    ck_assert_float_eq(memory[0], 2);
}

static void never_wait(core *self, address count) {
    for (address i = 0; i < count; i++)
        dma_get(self, core_store(self), (uintptr_t)memory, QUADWORD, 0);
}

static void send_mail(core *self, address count) {
    for (address i = 0; i < count; i++)
        mailbox_write(self, (uint64_t)core_number(self));
}

START_TEST(a_core_that_was_halted_runs_the_next_program) {
    machine *it = machine_start();
    uint64_t mail[CORES] = {0};
    ck_assert_pstr_eq(machine_run(it, never_wait, DMA_QUEUE, NULL),
                      "the program ended with a transfer under way");
    ck_assert_pstr_eq(machine_run(it, never_wait, DMA_QUEUE + 1, NULL), "too many transfers are under way");
    ck_assert_pstr_eq(machine_run(it, send_mail, 2, mail), "the mailbox is full");
    ck_assert_pstr_eq(machine_run(it, send_mail, 0, mail), "the mailbox is empty");
    ck_assert_pstr_eq(machine_run(it, send_mail, 1, mail), NULL);
    ck_assert_uint_eq(mail[CORES - 1], CORES - 1);
    machine_stop(it);
}

/// More floats than all the local stores hold, and no whole number of quadwords.
enum { LENGTH = CORES * STORE_BYTES / 4 + 1001, MARGIN = 4 };

START_TEST(views_at_any_offset_are_computed_and_their_neighbours_left_alone) {
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN_DIR "/../../examples/scratchpad.so"));
    assert_ok(opreg_context_set_device(ctx, "scratchpad"));
    const int64_t x_at = _i % 4, y_at = (x_at + 1) % 4, out_at = _i / 4;
    opreg_tensor in = ramp(LENGTH + MARGIN, 0), whole = ramp(LENGTH + MARGIN, -1e6F), largest = {0}, view;
    opreg_tensor x = slice_of(&in, x_at, x_at + LENGTH, 1), y = slice_of(&in, y_at, y_at + LENGTH, 1),
                 out = slice_of(&whole, out_at, out_at + LENGTH, 1);
    assert_ok(opreg_ops_add(ctx, &x, &y, &out));
    assert_ok(opreg_ops_max(ctx, &x, NULL, true, &largest));
    assert_transfers(2, 0); // So the kernels had the views themselves, and no copies of them.
    ck_assert_float_eq(item_of(&largest, 0), (float)(x_at + LENGTH - 1));

    assert_ok(opreg_tensor_lock(ctx, &whole, OPREG_HOST, OPREG_READ, &view));
    int64_t wrong = 0;
    for (int64_t i = 0, at = -out_at; i < LENGTH + MARGIN; i++, at++)
        wrong += ((float *)opreg_tensor_data(&view))[i] !=
                 (float)(at >= 0 && at < LENGTH ? 2 * at + x_at + y_at : i - 1000000);
    ck_assert_int_eq(wrong, 0);
    opreg_tensor_unlock(&view);
    RELEASE(&in, &whole, &largest, &x, &y, &out);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_a_legal_transfer_is_taken, 0, 2 * OPREG_COUNT(transfers));
    tcase_add_test(tests, a_get_arrives_only_when_its_tag_is_waited_for);
    tcase_add_test(tests, a_put_leaves_only_when_it_is_waited_for);
    tcase_add_test(tests, a_core_that_was_halted_runs_the_next_program);
    tcase_add_loop_test(tests, views_at_any_offset_are_computed_and_their_neighbours_left_alone, 0, 16);
}
