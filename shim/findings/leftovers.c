/* Commands that no call of the program's is seen to wait for. Most are only worth a note. */
#include "drivers/driver.h"
#include "entry/life.h"
#include "findings/auditors.h"
#include "findings/report.h"
#include "flush/pause.h"

/* Work that is unflushed when the exit begins. An exit handler may yet flush it, so its note comes
 * after those. But the lines are looked up before them: that is slow, and a driver that is still
 * running the work may crash if the process lingers once its own exit handlers have run. */
static struct exit_note {
    struct job job;
    struct candidate *candidate;
    struct resolved *resolved;
} exit_notes[8];

static void report_alone(const struct work *work, enum finding_kind kind)
{
    const struct need *need = &work->need;
    struct candidate *candidate =
        ledger_is_flushed(need) ? NULL : candidate_new(work, &need->command, 0, kind);
    if (candidate)
        finding_add(&candidate->finding);
    candidates_drop(candidate);
}

static const struct work *unflushed_work(const struct queue *queue)
{
    const struct work *work = &ledger_of(queue)->last_work;
    return !ledger_is_flushed(&work->need) && work->need.pos > ledger_of(queue)->revealed ? work
                                                                                          : NULL;
}

static void note_timer(struct queue *queue)
{
    if (unflushed_work(queue))
        report_alone(unflushed_work(queue), FLUSHED_BY_TIMER);
    ledger_of(queue)->last_work.need.queue = NULL;
}

/* The last command's call, if only the timer has flushed it; or NULL. */
static const struct api_row *run_by_timer(const struct queue *queue)
{
    const struct need *need = &ledger_of(queue)->last_work.need;
    return need->queue && need->pos <= queue->guess.demanded ? need->command.call : NULL;
}

/* Whether the host, or OpenGL, is what takes the result. */
static bool hands_over(const struct api_row *call)
{
    return call->kind == KIND_READS || call->kind == KIND_MAPS ||
           call == &api_rows[API_clEnqueueReleaseGLObjects] ||
           call == &api_rows[API_clEnqueueReleaseEGLObjectsKHR];
}

void leftovers_add(const struct work *work)
{
    struct queue *queue = work->need.queue;
    const struct api_row *earlier = run_by_timer(queue);
    if (earlier && hands_over(earlier))
        note_timer(queue);
    enum call_kind kind = work->need.command.call->kind;
    if (kind == KIND_SIGNAL)
        ledger_of(queue)->last_signal = work->need;
    else if (kind != KIND_MARKER && kind != KIND_BARRIER)
        ledger_of(queue)->last_work = *work;
}

/* A kernel may write to memory that the host watches. */
void leftovers_at_release(struct queue *queue)
{
    const struct api_row *call = run_by_timer(queue);
    if (call && (hands_over(call) || call->kind == KIND_LAUNCH))
        note_timer(queue);
}

/* A memory object lives until the commands that use it have run. */
void audit_destructor_runs(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        if (run_by_timer(queue))
            note_timer(queue);
}

/* A read is not waited for, since its target may be gone. */
static void resolve_note(struct job *job)
{
    struct exit_note *note = (struct exit_note *)job;
    note->resolved = resolve(&note->candidate->finding);
    if (note->candidate->need.command.call->kind == KIND_LAUNCH)
        flush_settle_before_exit(note->candidate->need.queue);
}

static void send_note(struct job *job)
{
    report_send(((struct exit_note *)job)->resolved);
}

void leftovers_before_exit(void)
{
    struct exit_note *note = exit_notes;
    for (struct queue *queue = NULL; finding_wants_notes() && (queue = queue_next(queue));) {
        const struct work *work = unflushed_work(queue);
        bool too_late = life_is_unloading() && queue->driver->operations.compiles_unasked;
        if (!work || too_late || note == exit_notes + COUNT(exit_notes) ||
            !(note->candidate = candidate_new(work, &work->need.command, 0, UNFLUSHED_AT_EXIT)))
            continue;
        note->candidate->finding.needed_by = (struct finding_side){0};
        note->job.run = resolve_note;
        lock_defer(&note++->job);
    }
}

static bool repeats_earlier(const struct exit_note *note)
{
    for (const struct exit_note *earlier = exit_notes; earlier < note; earlier++)
        if (earlier->job.run == send_note &&
            earlier->resolved->fingerprint == note->resolved->fingerprint)
            return true;
    return false;
}

void leftovers_at_exit(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        struct ledger *ledger = ledger_of(queue);
        report_alone(&(struct work){.need = ledger->last_signal}, UNFLUSHED_SEMAPHORE);
        if (ledger->last_signal.queue)
            ledger_flush(queue, ledger->last_signal.pos);
        leftovers_at_release(queue);
    }
    for (struct exit_note *note = exit_notes; note < exit_notes + COUNT(exit_notes); note++) {
        const struct need *need = note->resolved ? &note->candidate->need : NULL;
        if (need && unflushed_work(need->queue) && !ledger_is_flushed(need) &&
            !note->resolved->suppressed && !repeats_earlier(note)) {
            note->job.run = send_note;
            lock_defer(&note->job);
        }
    }
}
