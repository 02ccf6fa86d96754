// Random calls, views and locks on the host and three devices, beside plain arrays that say what each must
// give.
#include "devices/fixtures.h"

enum { SEEDS = 12, MOVES = 4000, STORAGES = 6, LENGTH = 24, MOST_LOCKS = 3, SEVERAL = 50 };

/// Two streams of one device, whose queues run late, and two more devices.
static const char *const places[] = {"cpu", "awkward:0", "awkward:0", "awkward:1", "brittle:0"};
enum { PLACES = OPREG_COUNT(places) };

typedef struct span {
    int storage;
    int64_t first, step, count;
} span;

typedef struct held {
    span of;
    opreg_tensor view;
    opreg_access access;
} held;

static opreg_context *contexts[PLACES];
static opreg_tensor tensors[STORAGES];
static float model[STORAGES][LENGTH];
static held locks[MOST_LOCKS];
static uint64_t generator;
static int refusals, sums;

static int64_t below(int64_t bound) {
    generator = generator * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((generator >> 33) % (uint64_t)bound);
}

static float *item(span of, int64_t i) {
    return &model[of.storage][of.first + i * of.step];
}

static span any_span(int64_t count) {
    const int64_t stride = count * 2 <= LENGTH ? 1 + below(2) : 1, reach = (count - 1) * stride,
                  low = below(LENGTH - reach);
    const int storage = (int)below(STORAGES);
    return below(4) ? (span){storage, low, stride, count} : (span){storage, low + reach, -stride, count};
}

static int64_t any_count(void) {
    return below(3) ? 1 + below(LENGTH) : LENGTH;
}

static opreg_tensor view_of(span of) {
    const int64_t stop = of.first + of.count * of.step;
    return slice_of(&tensors[of.storage], of.first, stop < 0 ? INT64_MIN : stop, of.step);
}

static bool is_busy(int storage, bool writes) {
    for (const held *each = locks; each < locks + MOST_LOCKS; each++)
        if (each->access && each->of.storage == storage && (writes || each->access != OPREG_READ))
            return true;
    return false;
}

static void add_somewhere(void) {
    const int64_t count = any_count();
    const span a = any_span(count), b = any_span(count), to = below(5) ? any_span(count) : a;
    opreg_tensor x1 = view_of(a), x2 = view_of(b), out = view_of(to);
    const opreg_status status = opreg_ops_add(contexts[below(PLACES)], &x1, &x2, &out);
    RELEASE(&x1, &x2, &out);
    if (is_busy(a.storage, false) || is_busy(b.storage, false) || is_busy(to.storage, true)) {
        assert_fails(status, OPREG_BUSY, "");
        refusals++;
        return;
    }
    assert_ok(status);
    float added[LENGTH];
    for (int64_t i = 0; i < count; i++)
        added[i] = *item(a, i) + *item(b, i);
    for (int64_t i = 0; i < count; i++)
        *item(to, i) = added[i];
    sums++;
}

static void use_on_host(const held *lock) {
    for (int64_t i = 0; i < lock->of.count; i++) {
        float *place = (float *)opreg_tensor_data(&lock->view) + i * lock->view.strides[0];
        if (lock->access & OPREG_READ)
            ck_assert_float_eq(*place, *item(lock->of, i));
        if (lock->access & OPREG_WRITE)
            *place = *item(lock->of, i) = (float)below(1000);
    }
}

/// The view is an ordinary tensor of the device, which calls read and write.
static void use_on_device(opreg_context *context, held *lock) {
    float numbers[LENGTH] = {0};
    opreg_tensor host = TENSOR(numbers, OPREG_FLOAT32, lock->of.count);
    if (lock->access & OPREG_READ) {
        assert_ok(opreg_ops_add(context, &lock->view, &lock->view, &host));
        for (int64_t i = 0; i < lock->of.count; i++)
            ck_assert_float_eq(numbers[i], 2 * *item(lock->of, i));
    }
    if (lock->access & OPREG_WRITE) {
        for (int64_t i = 0; i < lock->of.count; i++)
            *item(lock->of, i) = 2 * (numbers[i] = (float)below(1000));
        assert_ok(opreg_ops_add(context, &host, &host, &lock->view));
    }
}

static void lock_or_unlock(held *lock) {
    if (lock->access) {
        opreg_tensor_unlock(&lock->view);
        lock->access = 0;
        return;
    }
    opreg_context *context = contexts[below(PLACES)];
    const opreg_device where = below(2) ? OPREG_HOST : context->device;
    held wanted = {.of = any_span(any_count()), .access = (opreg_access)(1 + below(3))};
    opreg_tensor view = view_of(wanted.of);
    const opreg_status status = opreg_tensor_lock(context, &view, where, wanted.access, &wanted.view);
    RELEASE(&view);
    if (is_busy(wanted.of.storage, wanted.access != OPREG_READ)) {
        assert_fails(status, OPREG_BUSY, "");
        return;
    }
    assert_ok(status);
    *lock = wanted;
    if (where == OPREG_HOST)
        use_on_host(lock);
    else
        use_on_device(context, lock);
}

/// Locks on the old storage keep it alive, so they end first.
static void renew(int storage) {
    for (held *each = locks; each < locks + MOST_LOCKS; each++)
        if (each->access && each->of.storage == storage)
            lock_or_unlock(each);
    RELEASE(&tensors[storage]);
    const float first = (float)below(1000);
    tensors[storage] = ramp(LENGTH, first);
    for (int i = 0; i < LENGTH; i++)
        model[storage][i] = first + (float)i;
}

static void move(void) {
    const int64_t choice = below(20), place = below(PLACES);
    if (choice < 11) {
        add_somewhere();
    } else if (choice < 16) {
        lock_or_unlock(&locks[below(MOST_LOCKS)]);
    } else if (choice == 16) {
        assert_ok(opreg_context_wait(contexts[place]));
    } else if (choice == 17) {
        opreg_context_trim(contexts[place]);
    } else if (choice == 18) {
        renew((int)below(STORAGES));
    } else if (!locks[0].access && !locks[1].access && !locks[2].access) {
        opreg_context_destroy(contexts[place]);
        contexts[place] = context_on(places[place]);
    }
}

START_TEST(the_arbiter_agrees_with_plain_arrays) {
    generator = (uint64_t)_i;
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("awkward")));
    assert_ok(opreg_plugin_load(registry, TEST_PLUGIN("brittle")));
    for (int i = 0; i < PLACES; i++)
        contexts[i] = context_on(places[i]);
    for (int i = 0; i < STORAGES; i++)
        renew(i);
    for (int i = 0; i < MOVES; i++)
        move();
    for (held *each = locks; each < locks + MOST_LOCKS; each++)
        if (each->access)
            lock_or_unlock(each);
    for (int i = 0; i < STORAGES * LENGTH; i++)
        ck_assert_float_eq(item_of(&tensors[i / LENGTH], i % LENGTH), model[i / LENGTH][i % LENGTH]);
    ck_assert(sums > MOVES / 10 && refusals > SEVERAL);
    for (int i = 0; i < STORAGES; i++)
        RELEASE(&tensors[i]);
    for (int i = 0; i < PLACES; i++)
        opreg_context_destroy(contexts[i]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_arbiter_agrees_with_plain_arrays, 0, SEEDS);
}
