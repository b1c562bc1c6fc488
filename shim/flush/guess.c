/* The timer samples each queue's count, so an enqueue never has to read a clock. */
#include "flush/guess.h"

#include "flush/timer.h"

#define LOOK_MS 10

/* A program that moves on just after our flush was waiting for it. The span from 0.7 to 0.9 s
 * avoids the common lengths of a sleep. */
#define PAUSE_MS 700
#define REACTION_MS 200
#define QUICK_MS 10

/* A program goes on launching if its queue has grown at this many looks. Unflushed commands take
 * memory, and keep released buffers alive, so then the flush may not be able to wait for a pause.
 */
#define BUSY_LOOKS 5
#define MOST_UNFLUSHED 8192

/* A slow kernel, or a new queue each time, hides the reaction. So after this many pauses that the
 * program never followed with a flush of its own, it is taken to rely on us everywhere. */
#define MOST_UNANSWERED 3

/* A program that queries unflushed work for this long is polling. That must be seen before the
 * timer's flush ends the poll. */
#define POLLING_MS 500

atomic_uint guess_releases;
static bool seen_polling;
static unsigned pauses_unanswered;
static uint64_t last_pause_ms;

/* The age at which work is flushed, or 0 while that depends on what the program does. */
static uint64_t fixed_delay_ms(const struct queue *queue)
{
    if (options.delay_ms != DELAY_LEARNT)
        return options.delay_ms;
    bool quick = queue->guess.is_relied_on || pauses_unanswered >= MOST_UNANSWERED ||
                 queue->flushing.failures;
    return quick ? QUICK_MS : 0;
}

static bool is_piling_up(const struct queue *queue, uint64_t now)
{
    const struct guess *guess = &queue->guess;
    return guess->rises >= BUSY_LOOKS &&
           (guess->releases != PEEK(guess_releases) || now - guess->oldest_ms >= PAUSE_MS ||
            guess->newest - queue->demand.demanded >= MOST_UNFLUSHED);
}

static bool is_time(const struct queue *queue, uint64_t now)
{
    const struct guess *guess = &queue->guess;
    uint64_t fixed = fixed_delay_ms(queue);
    if (fixed && now - guess->oldest_ms >= fixed)
        return true;
    /* However long DELAY_MS is, a callback waits no longer than it would by default. */
    return (!fixed || queue_has_callbacks(queue)) &&
           (is_piling_up(queue, now) || now - guess->newest_ms >= PAUSE_MS);
}

static void demand(struct queue *queue, uint64_t now)
{
    struct guess *guess = &queue->guess;
    demand_queue(queue, guess->newest);
    guess->demanded = queue->demand.demanded;
    bool fixed = fixed_delay_ms(queue);
    if (now - guess->newest_ms < (fixed ? 1 : PAUSE_MS))
        return;
    guess->trial = (struct trial){now, queue->demand.by_program, queue_has_callbacks(queue)};
    if (!fixed && now - last_pause_ms >= PAUSE_MS) { /* several queues may share one pause */
        pauses_unanswered++;
        last_pause_ms = now;
    }
}

static void learn(struct queue *queue, position count, uint64_t now)
{
    struct guess *guess = &queue->guess;
    bool flushed = queue->demand.by_program != guess->trial.by_program;
    if (!guess->trial.ms || (count == guess->newest && !flushed))
        return;
    if (now - guess->trial.ms <= REACTION_MS) {
        guess->is_relied_on = true;
        if (guess->trial.for_callback)
            guess->callbacks_rely = true;
    } else if (flushed && !guess->is_relied_on) {
        pauses_unanswered = 0;
    }
    guess->trial.ms = 0;
}

/* On an in-order queue, a flush or a wait in progress is doing what we would. */
static position covered(const struct queue *queue)
{
    const struct demand *demand = &queue->demand;
    bool submits =
        demand->submissions && !queue->out_of_order && demand->submitting > demand->demanded;
    return submits ? demand->submitting : demand->demanded;
}

uint64_t guess_visit(struct queue *queue, uint64_t now)
{
    struct guess *guess = &queue->guess;
    if (!queue->demand.active || !timer_serves(queue))
        return 0;
    position count = queue->count.enqueued;
    learn(queue, count, now);

    bool grown = count != guess->newest;
    if (grown) {
        guess->newest = count;
        guess->newest_ms = now;
        guess->rises++;
    }
    if (guess->oldest <= covered(queue)) {
        guess->oldest = count;
        guess->oldest_ms = guess->newest_ms = now;
        guess->rises = 0;
        guess->releases = PEEK(guess_releases);
    } else if (is_time(queue, now)) {
        demand(queue, now);
    }
    bool on_trial = guess->trial.ms && now - guess->trial.ms <= REACTION_MS;
    if (!grown && !on_trial)
        demand_deactivate(queue);
    return !queue->demand.active ? 0 : options.delay_ms < LOOK_MS ? options.delay_ms : LOOK_MS;
}

bool guess_holds_back_query(struct queue *queue)
{
    bool (*may_deadlock)(const struct queue *) = queue->driver->operations.query_may_deadlock;
    position count = queue->count.enqueued;
    if (!may_deadlock || seen_polling || count <= queue->demand.demanded || !options.delay_ms ||
        fixed_delay_ms(queue) || !may_deadlock(queue))
        return false;
    struct guess *guess = &queue->guess;
    uint64_t now = now_ms();
    if (guess->queried <= queue->demand.demanded) {
        guess->queried = count;
        guess->queried_ms = now;
    }
    seen_polling = now - guess->queried_ms >= POLLING_MS;
    return !seen_polling;
}

bool guess_callback_is_urgent(const struct queue *queue)
{
    const struct operations *operations = &queue->driver->operations;
    if (operations->takes_turns && thread_self->outer->wait.waiting)
        return true; /* no courier can come until that wait ends, and it may need this callback */
    return operations->guesses != GUESS_NEVER &&
           (PEEK(queue->guess.callbacks_rely) || !options.delay_ms || timer_has_failed());
}
