// Slot 1 is read and then reset, so *previous must be 20. The read is a scalar load, and the wait
// for it comes after the store, which may reach memory first.
extern "C" __attribute__((global)) void k(int* slots, int* previous, unsigned read, unsigned reset) {
  int value = slots[read];
  slots[reset] = -1;
  *previous = value;
}
