#ifndef GATE_OWING_H
#define GATE_OWING_H

/* Waits on queue b for a command of queue a, which it does not flush. */
void owe(void);

/* The plug-in calls this from its constructor and its destructor, with that word. */
void plugin_event(const char *event);

#endif
