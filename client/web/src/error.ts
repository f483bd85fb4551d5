/** A refusal by the server, or a failure of the client. */
export class CairnError extends Error {
    override name = "CairnError";
    /** Such as "not_found", "forbidden", "unreachable" or "disconnected". */
    readonly code: string;

    constructor(code: string, message: string) {
        super(message);
        this.code = code;
    }
}
