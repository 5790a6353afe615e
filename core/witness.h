// Verdict.witness: what a program without irshake can check to see a silent defect.
//
// It is lines of words. A path is a line that names a root, then a line for each hop:
//
//   module NAME | slot NAME
//   ROLE INDEX [NAME]   ROLE is an ID of ROLE_TABLE in core/description.h, or TYPE_OF for a value's
//                       type. INDEX counts the edges of that role; an instruction's OPERAND and
//                       METADATA_ARGUMENT count together. NAME, the rest of the line with C
//                       escapes, is the attachment's kind, or the name of the global, comdat or
//                       named metadata, or a mapped value's key as a step would name it. For
//                       GLOBAL, INDEX counts only those without a name, and for ATTACHMENT those of
//                       its kind.
//   is KIND LABEL       after a hop that finds something: an ID of KIND_TABLE, and the opcode
//                       or the class, or "-"
//
// Where the model has an object at the path's end, the next line tells of it. The numbers are for
// a type, and NAME is there if no other name will do:
//
//   expected KIND LABEL [CODE SIZE VARIANT PARTS [NAME]]
//
// After it comes one claim that should hold for the object at the path's end:
//
//   claim null | claim present         there is nothing there, or something
//   claim kept                         the global that had this name before the step still exists
//   claim kind KIND                    an ID of KIND_TABLE
//   claim field KIND INDEX VALUE       see core/description.h
//   claim number VALUE                 its low 64 bits
//   claim storage STORAGE              a number of enum Storage
//   claim text TEXT                    its name or content, with C escapes
//   claim count ROLE NUMBER            it has so many edges of that role
//   claim type TEXT                    a type that is equal to this one, as core/print.h shows it
//   claim same | claim differs         it is, or is not, the object at the second path that follows
//   claim owned                        it is part of the root module, and its parent says so
//   claim alive                        it has not been freed
//   claim fits                         its operands are of the kind and type that it takes
//   claim strict                       it is a call, and it or its callee is strictfp
//   claim canonical                    its factory returns it for its operands
//
// These stand alone, and speak of the failing step: "claim succeeds", "claim fails", and, after a
// root, "claim verifies". These speak of the whole run: "claim returns" for a hang, and "claim no
// FAULT", where FAULT is leak, overflow, write-after-free, use-after-free, or wild-pointer for a
// crash that may need freed memory to be poisoned.
#pragma once
