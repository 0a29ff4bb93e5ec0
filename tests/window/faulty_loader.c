// Stands in for the Vulkan loader, whose path is REAL_LOADER, and fails as real drivers do.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { INITIALIZATION_FAILED = -3, FULL_SCREEN_EXCLUSIVE_MODE_LOST = -1000255000 };
// Where `oldSwapchain` is in a VkSwapchainCreateInfoKHR, in 64-bit words.
enum { OLD_SWAPCHAIN = 12 };

typedef void *(*Lookup)(void *owner, const char *name);

static Lookup real_device_lookup;
static int (*real_create)(void *, const uint64_t *, const void *, void *);
static int (*real_acquire)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);
static int (*real_present)(void *, const void *);

static int injected(const char *call, int result) {
    fprintf(stderr, "injected into %s\n", call);
    return result;
}

static int create(void *device, const uint64_t *info, const void *allocator, void *swapchain) {
    static int calls;
    if (info[OLD_SWAPCHAIN]) fputs("the old swapchain was passed\n", stderr);
    if (++calls % 3) return injected("create", INITIALIZATION_FAILED);
    return real_create(device, info, allocator, swapchain);
}

static int acquire(void *device, uint64_t swapchain, uint64_t timeout, uint64_t semaphore,
                   uint64_t fence, uint32_t *index) {
    static int calls;
    if (++calls % 23 == 0) return injected("acquire", FULL_SCREEN_EXCLUSIVE_MODE_LOST);
    return real_acquire(device, swapchain, timeout, semaphore, fence, index);
}

// A present that fails in this way still waits for its semaphores.
static int present(void *queue, const void *info) {
    static int calls;
    int result = real_present(queue, info);
    return ++calls % 17 ? result : injected("present", FULL_SCREEN_EXCLUSIVE_MODE_LOST);
}

static void *device_lookup(void *device, const char *name) {
    void *real = real_device_lookup(device, name);
    if (!strcmp(name, "vkCreateSwapchainKHR")) return real_create = real, create;
    if (!strcmp(name, "vkAcquireNextImageKHR")) return real_acquire = real, acquire;
    if (!strcmp(name, "vkQueuePresentKHR")) return real_present = real, present;
    return real;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Lookup lookup = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    void *real = lookup(instance, name);
    if (!strcmp(name, "vkGetDeviceProcAddr")) return real_device_lookup = real, device_lookup;
    return real;
}
