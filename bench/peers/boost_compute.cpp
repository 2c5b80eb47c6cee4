/* The primitives as a user of Boost.Compute would write them. Its algorithms take their own scratch
 * memory, and its sorts work in place, so they start with a copy. */
#include "boost_compute.h"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/functional.hpp>
#include <boost/compute/lambda.hpp>

namespace
{

namespace compute = boost::compute;

struct arguments {
    const boost_call *call;
    compute::command_queue queue;

    /* Iterators do not keep their buffer alive, but the backend does. */
    template <typename Type> compute::buffer_iterator<Type> begin(int index) const
    {
        return {compute::buffer(call->buffers[index]), 0};
    }

    template <typename Type> compute::buffer_iterator<Type> end(int index) const
    {
        return begin<Type>(index) + call->count;
    }

    void store_count(int index, cl_long count)
    {
        compute::fill_n(begin<cl_long>(index), 1, count, queue);
    }
};

template <typename Type> void scan_inclusive(arguments &given)
{
    compute::inclusive_scan(given.begin<Type>(0), given.end<Type>(0), given.begin<Type>(1),
                            given.queue);
}

template <typename Type> void scan_exclusive(arguments &given)
{
    compute::exclusive_scan(given.begin<Type>(0), given.end<Type>(0), given.begin<Type>(1),
                            given.queue);
}

/* Boost.Compute's copy_if takes no flags, so this uses the two steps of its unique_copy. */
template <typename Type> void copy_if(arguments &given)
{
    const compute::buffer_iterator<cl_uint> indices(compute::buffer(given.call->indices), 0);
    const auto last =
        compute::detail::copy_index_if(given.begin<cl_long>(1), given.end<cl_long>(1), indices,
                                       compute::lambda::_1 != 0, given.queue);

    compute::gather(indices, last, given.begin<Type>(0), given.begin<Type>(2), given.queue);
    given.store_count(3, last - indices);
}

template <typename Type> void unique(arguments &given)
{
    const auto last = compute::unique_copy(given.begin<Type>(0), given.end<Type>(0),
                                           given.begin<Type>(1), given.queue);

    given.store_count(2, last - given.begin<Type>(1));
}

template <typename Type> void reduce_by_key(arguments &given)
{
    const auto last =
        compute::reduce_by_key(given.begin<cl_long>(0), given.end<cl_long>(0), given.begin<Type>(1),
                               given.begin<cl_long>(2), given.begin<Type>(3), given.queue);

    given.store_count(4, last.first - given.begin<cl_long>(2));
}

/* Boost.Compute's lower_bound needs a launch for each query. For many queries, a user would write a
 * kernel with the textbook search, as this does. */
template <typename Type> void search(arguments &given, const char *lies_before)
{
    compute::detail::meta_kernel kernel("search");
    const auto query = kernel.var<cl_uint>("get_global_id(0)");

    kernel << kernel.decl<const Type>("query") << " = " << given.begin<Type>(1)[query] << ";\n"
           << "uint low = 0;\n"
           << "uint high = count;\n"
           << "while (low < high) {\n"
           << "    const uint middle = low + (high - low) / 2;\n"
           << "    if (" << given.begin<Type>(0)[kernel.var<cl_uint>("middle")] << lies_before
           << "query) {\n"
           << "        low = middle + 1;\n"
           << "    } else {\n"
           << "        high = middle;\n"
           << "    }\n"
           << "}\n"
           << given.begin<cl_long>(2)[query] << " = low;\n";
    kernel.add_set_arg<const cl_uint>("count", static_cast<cl_uint>(given.call->count));
    kernel.exec_1d(given.queue, 0, given.call->query_count);
}

template <typename Type> void lower_bounds(arguments &given)
{
    search<Type>(given, " < ");
}

template <typename Type> void upper_bounds(arguments &given)
{
    search<Type>(given, " <= ");
}

template <typename Type> void sort(arguments &given)
{
    compute::copy(given.begin<Type>(0), given.end<Type>(0), given.begin<Type>(1), given.queue);
    compute::sort(given.begin<Type>(1), given.end<Type>(1), given.queue);
}

template <typename Type> void sort_by_key(arguments &given)
{
    compute::copy(given.begin<cl_long>(0), given.end<cl_long>(0), given.begin<cl_long>(2),
                  given.queue);
    compute::copy(given.begin<Type>(1), given.end<Type>(1), given.begin<Type>(3), given.queue);
    compute::stable_sort_by_key(given.begin<cl_long>(2), given.end<cl_long>(2),
                                given.begin<Type>(3), given.queue);
}

template <void (*algorithm)(arguments &)> ks_status run(const boost_call *call, ks_message *message)
{
    try {
        arguments given{call, compute::command_queue(call->queue)};

        algorithm(given);
        return KS_OK;
    } catch (const std::exception &error) {
        return ks_say(message, KS_FAILED, "Boost.Compute: %s", error.what());
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the name of a template takes none */
#define FOR_SCALARS(name)                                                                          \
    run<name<cl_uchar>>, run<name<cl_uint>>, run<name<cl_int>>, run<name<cl_long>>,                \
        run<name<cl_float>>, run<name<cl_double>>
/* NOLINTEND(bugprone-macro-parentheses) */

const struct {
    const char *kernel;
    boost_algorithm *by_dtype[KS_F64 + 1];
} algorithms[] = {
    {"scan_inclusive", {FOR_SCALARS(scan_inclusive)}},
    {"scan_exclusive", {FOR_SCALARS(scan_exclusive)}},
    {"copy_if", {FOR_SCALARS(copy_if)}},
    {"unique", {FOR_SCALARS(unique)}},
    {"reduce_by_key", {FOR_SCALARS(reduce_by_key)}},
    {"lower_bounds", {FOR_SCALARS(lower_bounds)}},
    {"upper_bounds", {FOR_SCALARS(upper_bounds)}},
    {"sort", {FOR_SCALARS(sort)}},
    {"sort_by_key", {FOR_SCALARS(sort_by_key)}},
};

} // namespace

boost_algorithm *boost_find(const char *kernel, ks_dtype dtype)
{
    for (const auto &entry : algorithms) {
        if (dtype <= KS_F64 && strcmp(entry.kernel, kernel) == 0) {
            return entry.by_dtype[dtype];
        }
    }
    return nullptr;
}
