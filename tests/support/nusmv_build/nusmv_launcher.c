/* Starts the NuSMV inside pynusmv's shared library, whose own `main` is ltl2smv's. */

typedef void (*Hook)(void);

void AddonsCore_Init(void);
void AddonsCore_Quit(void);
void NuSMVCore_init_data(void);
void NuSMVCore_init(Hook hooks[][2], int count);
void NuSMVCore_init_cmd_options(void);
int NuSMVCore_main(int argc, char **argv, int *status);

int main(int argc, char **argv) {
    Hook hooks[][2] = {{AddonsCore_Init, AddonsCore_Quit}};
    int status = 0;
    NuSMVCore_init_data();
    NuSMVCore_init(hooks, 1);
    NuSMVCore_init_cmd_options();
    NuSMVCore_main(argc, argv, &status);
    return status;
}
