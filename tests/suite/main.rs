//! The command and the library, on real compilers. The tests are one program, so that it is linked
//! once and a long test leaves no core idle.

mod bad_input;
mod bench;
mod campaign;
mod check;
mod check_cases;
mod check_input;
mod check_replay;
mod common;
mod compare;
mod corpus;
mod decoder;
mod faults;
mod formats;
mod fuel;
mod help;
mod html;
mod languages;
mod lowering;
mod nightly;
mod ordering;
mod own_files;
mod properties;
mod rediscover;
mod reports;
mod reports_tools;
mod reuse;
mod routes;
mod same_results;
mod schedule;
mod set_up;
mod stages;
mod steering;
mod survival;
mod sycl;
mod triage;
