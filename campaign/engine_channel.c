#include "campaign/engine_channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum { WAIT_MILLISECONDS = 50 };

static_assert((int)FEEDBACK_COUNTERS == (int)PROTOCOL_COUNTERS, "the engines get every counter");

static void add_hit(Answer *answer, size_t counter, uint8_t count) {
  if (answer->hit_count < PROTOCOL_MAX_HITS)
    answer->hits[answer->hit_count++] = (Counter){counter % PROTOCOL_COUNTERS, count};
}

void engine_channel_report(const Lane *lane, const uint8_t *counters) {
  for (size_t i = 0; (i = feedback_next_set(counters, i, FEEDBACK_COUNTERS)) < FEEDBACK_COUNTERS;
       i++)
    add_hit(&lane->state->answer, i, counters[i]);
}

// AFL++ keeps a crash only if its counters are new, so each finding sets one of its own.
static void add_new_findings(const Lane *lane) {
  LaneState *state = lane->state;
  for (const Scoreboard *scoreboard = lane->scoreboard;
       state->findings_sent < scoreboard->finding_count;) {
    uint32_t place = state->findings_sent++;
    if (scoreboard->findings[place].is_new) {
      state->answer.is_new_finding = true;
      add_hit(&state->answer, place, 1);
    }
  }
}

static void send_answer(const Lane *lane) {
  const Answer *answer = &lane->state->answer;
  if (lane->campaign->engine.is_caller)
    add_new_findings(lane);
  // If the harness is gone, the next read shows it.
  TEMP_FAILURE_RETRY(send(lane->channel, answer,
                          offsetof(Answer, hits) + answer->hit_count * sizeof(Counter),
                          MSG_NOSIGNAL));
  TEMP_FAILURE_RETRY(recv(lane->channel, &(char){}, 1, 0)); // drops the question
}

bool engine_channel_next(const Lane *lane, Genome *genome) {
  Answer *answer = &lane->state->answer;
  while (poll(&(struct pollfd){lane->channel, POLLIN, 0}, 1, WAIT_MILLISECONDS) > 0) {
    Question question;
    if (recv(lane->channel, &question, sizeof question, MSG_PEEK) != sizeof question) {
      lane->scoreboard->stopping = true;
      return false;
    }
    if (question.serial != answer->serial) {
      answer->is_new_finding = answer->hit_count = 0;
      answer->serial = question.serial;
      *genome = question.genome;
      return true;
    }
    send_answer(lane);
  }
  return false;
}
