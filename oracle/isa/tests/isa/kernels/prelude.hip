#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(name) extern "C" __attribute__((global)) void name(const u32* in, u32* out)
#define TID __builtin_amdgcn_workitem_id_x()
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
