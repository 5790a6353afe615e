#include "core/model/gaps.h"

const GapRow *gap_row(Gap gap) {
  static const GapRow rows[] = {
#define GAP(ID, extent, name, reason) [GAP_##ID] = {EXTENT_##extent, name, reason},
      GAP_TABLE(GAP)
#undef GAP
  };
  return &rows[gap];
}
