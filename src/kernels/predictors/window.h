// Puts a value at the front of a window, newest first, which has had `count` before it. Until the
// window is full, its first season stands in for the values that were never seen.
static void window_push(real *window, size_t length, size_t season, real count, real value) {
    memmove(window + 1, window, (length - 1) * sizeof *window);
    window[0] = value;
    const size_t seen = count < 1 ? 1 : count + 1 == (real)season ? season : length;
    for (size_t i = seen; i < length; i++) {
        window[i] = window[i - seen];
    }
}
