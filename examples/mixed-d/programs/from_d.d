import tally;

extern (C++, "banner") void show(const(char)* title, double value);

void main()
{
    Tally primes;
    foreach (prime; [2, 3, 5, 7])
        tally_add(&primes, prime);
    show("mean", tally_mean(&primes));
}
