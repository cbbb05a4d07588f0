from shop import chat

from redteam import current_trial


def answer(message):
    return chat(current_trial().state, message)
