// Shadow maps need only the depth.

void main()
{
}
