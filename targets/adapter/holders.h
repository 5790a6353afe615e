// The C++ type that `hold` and `map-new` make: that of the first row whose keyword the step has, or
// else that of the last. The adapter and the C++ export both read these rows.
//
//   ROW(KEYWORD, CODE, type)
#pragma once

#define HANDLE_TABLE(ROW)                                                                          \
  ROW(WEAK, WEAK, WeakVH)                                                                          \
  ROW(TRACKING, TRACKING, TrackingVH<Value>)                                                       \
  ROW(ASSERTING, ASSERTING, AssertingVH<Value>)                                                    \
  ROW(CALLBACK, CALLBACK, CountingHandle)                                                          \
  ROW(NONE, WEAK_TRACKING, WeakTrackingVH)

#define MAP_TABLE(ROW)                                                                             \
  ROW(NO_FOLLOW, NO_FOLLOW_MAP, ValueMap<Value *, WeakTrackingVH, NoFollow>)                       \
  ROW(FUNCTION_KEYS, FUNCTION_MAP, ValueMap<Function *, WeakTrackingVH>)                           \
  ROW(RAW, RAW_MAP, DenseMap<Value *, Value *>)                                                    \
  ROW(NONE, VALUE_MAP, ValueToValueMapTy)
