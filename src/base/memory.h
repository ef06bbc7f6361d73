#ifndef LU_BASE_MEMORY_H
#define LU_BASE_MEMORY_H

// The least limit on memory, in bytes, among the control groups that `list` names and those above
// them, or infinity. On Linux, `list` is /proc/self/cgroup and `mount` is /sys/fs/cgroup.
double lu_control_group_limit(const char *list, const char *mount);

// The bytes that this process can have: the machine's, or fewer in a container.
double lu_memory_limit(void);

#endif
